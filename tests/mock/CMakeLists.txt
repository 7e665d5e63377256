wattmark_tests(mock wattmark_mock)
