include(GNUInstallDirs)
set(data_dir ${CMAKE_INSTALL_DATAROOTDIR})

install(TARGETS wattmark)

# The binary writes its own man pages. In a cross build it runs under the emulator.
set(manual ${PROJECT_BINARY_DIR}/man)
add_custom_command(
  OUTPUT ${manual}/wattmark.1
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${manual}
  COMMAND wattmark __manual ${manual}
  DEPENDS wattmark
  COMMENT "Writing the man pages")
add_custom_target(manual ALL DEPENDS ${manual}/wattmark.1)
install(DIRECTORY ${manual}/ DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

install(FILES packaging/completions/wattmark.bash DESTINATION ${data_dir}/bash-completion/completions RENAME wattmark)
install(FILES packaging/completions/wattmark.zsh DESTINATION ${data_dir}/zsh/site-functions RENAME _wattmark)
install(FILES packaging/completions/wattmark.fish DESTINATION ${data_dir}/fish/vendor_completions.d)

# The docs lie as in the source, so their links hold. The examples lie apart, as slim images drop share/doc.
install(FILES README.md LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES src/records/hardware.yaml DESTINATION ${CMAKE_INSTALL_DOCDIR}/src/records)
install(DIRECTORY examples DESTINATION ${data_dir}/wattmark)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_DATAROOTDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_DOCDIR} OUTPUT_VARIABLE up)
file(CREATE_LINK ${up}/wattmark/examples ${PROJECT_BINARY_DIR}/examples-link SYMBOLIC)
install(FILES ${PROJECT_BINARY_DIR}/examples-link DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME examples)

# Notices for the code that is in every binary: the dashboard's libraries, and what comes through headers.
set(notices ${CMAKE_INSTALL_DOCDIR}/third-party)
foreach(file echarts/LICENSE echarts/NOTICE echarts/licenses/LICENSE-d3 preact/LICENSE tslib/LICENSE.txt
             zrender/LICENSE)
  string(REGEX MATCH "^[^/]+" library ${file})
  install(FILES web/node_modules/${file} DESTINATION ${notices}/${library})
endforeach()
foreach(package libboost1.81-dev libcli11-dev libfast-float-dev libfmt-dev libhowardhinnant-date-dev libsimdjson-dev
                liburing-dev)
  file(REAL_PATH ${CMAKE_SYSROOT}/usr/share/doc/${package}/copyright notice)
  install(FILES ${notice} DESTINATION ${notices}/${package} OPTIONAL) # Only Debian's family has it there.
endforeach()
