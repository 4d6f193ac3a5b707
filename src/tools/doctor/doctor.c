#include "tools/doctor/doctor.h"

#include "os/process.h"
#include "tools/doctor/exam.h"

/* Causes come before what they may cause. */
static const struct {
    void (*run)(Exam *exam);
    enum { OPTIONS, PLAN } needs;
} checks[] = {
    {doctor_era_bounds, OPTIONS},
    {doctor_rc_faults, OPTIONS},
    {doctor_overridden_options, OPTIONS},
    {doctor_repeated_configs, OPTIONS},
    {doctor_era_flags, OPTIONS},
    {doctor_cuda_toolkit, OPTIONS},
    {doctor_cuda_capabilities, OPTIONS},
    {doctor_cuda_host_compiler, OPTIONS},
    {doctor_cuda_libraries, OPTIONS},
    {doctor_python_modules, OPTIONS},
    {doctor_compiler_flags, OPTIONS},
    {doctor_cpu_flags, OPTIONS},
    {doctor_cxx_abi, PLAN},
    {doctor_registrations, PLAN},
    {doctor_extensions, PLAN},
    {doctor_generated_code, PLAN},
    {doctor_target_wheels, PLAN},
};

void doctor_examine(const DoctorRequest *request, Findings *findings)
{
    Arena arena = {0};
    Exam exam = exam_begin(&arena, request, findings);
    if (exam.plan)
        exam_gather_actions(&exam);
    for (size_t i = 0; i < ARRAY_LEN(checks) && !os_interrupted(); i++) {
        if (exam.plan || checks[i].needs == OPTIONS)
            checks[i].run(&exam);
    }
    arena_free(&arena);
}
