wattmark_tests(api wattmark_api)
