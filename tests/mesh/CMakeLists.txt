wattmark_tests(mesh wattmark_mesh)
