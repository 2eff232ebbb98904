project('app', 'c', 'cpp', default_options: ['cpp_std=c++20'])

helpers = static_library('helpers', 'helper.cpp', 'weight.c')
executable('app', 'app.cpp', 'twin.cpp', link_with: helpers)
