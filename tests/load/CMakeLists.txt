wattmark_tests(load wattmark_load)
