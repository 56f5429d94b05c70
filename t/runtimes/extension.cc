// A Python extension in C++. With OWN_NEW it has an operator new of its own, whose blocks free() would
// refuse.
#include <Python.h>

#include <stdexcept>
#include <vector>

#ifdef OWN_NEW
void *operator new(size_t size)
{
	return static_cast<char *>(malloc(size + 16)) + 16;
}

void operator delete(void *block) noexcept
{
	free(block ? static_cast<char *>(block) - 16 : nullptr);
}

void operator delete(void *block, size_t) noexcept
{
	operator delete(block);
}
#endif

extern "C" __attribute__((noinline)) PyObject *fill_vector(PyObject *, PyObject *)
{
	std::vector<char> bytes(100000, 1);

	try {
		return PyLong_FromLong(bytes.at(bytes.size()));
	} catch (const std::out_of_range &) {
		return PyLong_FromLong(bytes.back());
	}
}

PyMODINIT_FUNC PyInit_extension()
{
	static PyMethodDef methods[] = { { "fill", fill_vector, METH_NOARGS, nullptr }, {} };
	static PyModuleDef module = { PyModuleDef_HEAD_INIT, "extension", nullptr, -1, methods };

	return PyModule_Create(&module);
}
