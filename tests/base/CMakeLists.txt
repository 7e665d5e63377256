wattmark_tests(base wattmark_base)
