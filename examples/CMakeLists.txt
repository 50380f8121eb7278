# Builds a C and a C++ example against an installed placet, each with both kinds of library.
cmake_minimum_required(VERSION 3.16)
project(placet_examples C CXX)
set(CMAKE_CXX_STANDARD 17)
find_package(placet 0.1 REQUIRED)

foreach(library placet static)
  add_executable(explore-${library} c/explore.c)
  target_link_libraries(explore-${library} placet::${library})
  add_executable(check-${library} cpp/check.cpp)
  target_link_libraries(check-${library} placet::${library})
endforeach()
