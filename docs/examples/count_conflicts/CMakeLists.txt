cmake_minimum_required(VERSION 3.25)
project(count_conflicts LANGUAGES CXX)

find_package(smemsim 1.0 REQUIRED)

add_executable(count_conflicts count_conflicts.cpp)
target_link_libraries(count_conflicts PRIVATE smemsim::smemsim)
