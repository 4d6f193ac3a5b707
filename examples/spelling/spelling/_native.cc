#include "distance/distance.h"

#include <pybind11/pybind11.h>

PYBIND11_MODULE(_native, module)
{
    module.def("distance", &EditDistance, pybind11::arg("a").none(false),
               pybind11::arg("b").none(false), "The number of edits between two words.");
}
