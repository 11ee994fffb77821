# Joins the report's page, style and scripts into the string kr_report_html.

# Sets `variable` to the files of this folder that follow it, one after another.
function(read_report_files variable)
  set(joined "")
  foreach(name IN LISTS ARGN)
    file(READ ${CMAKE_CURRENT_LIST_DIR}/${name} text)
    string(APPEND joined "${text}\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/${name})
  endforeach()
  set(${variable} "${joined}" PARENT_SCOPE)
endfunction()

read_report_files(page page.html)
read_report_files(style page.css)
read_report_files(script text.js planes.js color_scales.js display.js layer.js viewer.js sources.js
                  results.js budget.js main.js)
string(REPLACE "@STYLE@" "${style}" page "${page}")
string(REPLACE "@SCRIPT@" "${script}" page "${page}")
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/report.html "${page}")
keratin_embed(kr_report_html ${CMAKE_CURRENT_BINARY_DIR}/report.html)
