wattmark_library(api
  PUBLIC wattmark_net
  PRIVATE wattmark_report wattmark_store)

set(web ${PROJECT_SOURCE_DIR}/web)
set(bundle ${CMAKE_CURRENT_BINARY_DIR}/bundle)
set(assets ${bundle}/index.html ${bundle}/icon.svg ${bundle}/app.js ${bundle}/app.css)
file(GLOB_RECURSE web_sources CONFIGURE_DEPENDS ${web}/src/*)

find_program(NODE node REQUIRED)
add_custom_command(
  OUTPUT ${assets}
  COMMAND ${web}/packages.sh
  COMMAND ${NODE} ${web}/bundle.js ${bundle}
  DEPENDS ${web_sources} ${web}/bundle.js ${web}/package-lock.json ${web}/tsconfig.json
  WORKING_DIRECTORY ${web}
  COMMENT "Bundling the dashboard"
  VERBATIM)

set_source_files_properties(assets.cpp PROPERTIES
  OBJECT_DEPENDS "${assets}"
  COMPILE_DEFINITIONS WATTMARK_BUNDLE_DIR="${bundle}"
  SKIP_UNITY_BUILD_INCLUSION ON)
