add_library(calltailor-common OBJECT HostCheck.cpp IRMarks.cpp Options.cpp)
calltailor_configure(calltailor-common)
