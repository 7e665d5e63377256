wattmark_tests(net wattmark_net)
