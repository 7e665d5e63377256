// For the library beside simdjson. The static unwinder hides its symbols, so this one is exported through a
// stand-in.
#include <unwind.h>

extern "C" void resume_unwinding(_Unwind_Exception* exception) {
  _Unwind_Resume(exception);
}

asm(".symver resume_unwinding, _Unwind_Resume@GCC_3.0");
