cmake_minimum_required(VERSION 3.25)
project(platform LANGUAGES CXX)

find_package(smemsim 1.0 REQUIRED)

add_executable(platform platform.cpp)
target_link_libraries(platform PRIVATE smemsim::systemc)
