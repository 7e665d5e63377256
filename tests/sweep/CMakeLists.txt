wattmark_tests(sweep wattmark_sweep)
