cmake_minimum_required(VERSION 3.24)
project(consumer C)

find_package(calltailor REQUIRED)

add_executable(consumer main.c)
if(HEADERS_ONLY)
  target_link_libraries(consumer PRIVATE calltailor::headers)
else()
  target_link_libraries(consumer PRIVATE calltailor::calltailor)
  calltailor_add_marks(consumer consumer.marks)
endif()
