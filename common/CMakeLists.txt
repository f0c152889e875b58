add_library(calltailor-common OBJECT IRMarks.cpp Options.cpp)
calltailor_configure(calltailor-common)
