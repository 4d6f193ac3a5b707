/* libFuzzer's entry. The variable THYME_FUZZER names the harness. */
#include "fuzz.h"
#include "os/machine.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static Fuzzer fuzzer;
    if (!fuzzer)
        fuzzer = fuzz_find(str_from(os_getenv("THYME_FUZZER")));
    assert(fuzzer);
    fuzz_run(fuzzer, (Str){(const char *)bytes, size});
    return 0;
}
