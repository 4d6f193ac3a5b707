#include <Python.h>

#include "kernel/sum.h"

namespace
{

PyObject *no_gpu_error;

PyObject *call_sum_of_squares(PyObject *, PyObject *numbers)
{
    PyObject *items = PySequence_Tuple(numbers);
    if (!items)
        return nullptr;
    std::vector<float> values;
    for (Py_ssize_t i = 0; i < PyTuple_Size(items) && !PyErr_Occurred(); i++)
        values.push_back(static_cast<float>(PyFloat_AsDouble(PyTuple_GetItem(items, i))));
    Py_DECREF(items);
    if (PyErr_Occurred())
        return nullptr;
    try {
        return PyFloat_FromDouble(sum_of_squares(values));
    } catch (const NoGpu &error) {
        PyErr_SetString(no_gpu_error, error.what());
    } catch (const std::exception &error) {
        PyErr_SetString(PyExc_RuntimeError, error.what());
    }
    return nullptr;
}

PyObject *call_nccl_version(PyObject *, PyObject *)
{
    return PyLong_FromLong(nccl_version());
}

PyMethodDef methods[] = {
    {"sum_of_squares", call_sum_of_squares, METH_O, "The sum of the numbers' squares."},
    {"nccl_version", call_nccl_version, METH_NOARGS, "That of the NCCL in use, such as 21803."},
    {},
};

PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_op", nullptr, -1, methods};

} // namespace

PyMODINIT_FUNC PyInit__op()
{
    no_gpu_error = PyErr_NewException("gpusum.NoGpuError", PyExc_RuntimeError, nullptr);
    PyObject *module = no_gpu_error ? PyModule_Create(&definition) : nullptr;
    if (module && PyModule_AddObjectRef(module, "NoGpuError", no_gpu_error) < 0)
        Py_CLEAR(module);
    return module;
}
