# A script that fills the manual page's template with what PROGRAM says of itself.
execute_process(COMMAND ${PROGRAM} --manual OUTPUT_VARIABLE SECTIONS
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
file(READ ${TEMPLATE} template)
string(CONFIGURE "${template}" page @ONLY)
file(WRITE ${OUTPUT} "${page}")
