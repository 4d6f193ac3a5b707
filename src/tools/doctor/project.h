/* What the project requires of the Python that it is installed in. */
#ifndef THYME_TOOLS_DOCTOR_PROJECT_H
#define THYME_TOOLS_DOCTOR_PROJECT_H

#include "tools/audit/requirement.h"
#include "tools/doctor/exam.h"
#include "tools/wheel/helper.h"

typedef struct ProjectFacts {
    Helper helper;
    Requirements requirements; /* of pyproject.toml, or if that lists none, of requirements.txt */
} ProjectFacts;

/* Reads them on the first call. If that fails there is a warning, and no requirement. */
ProjectFacts *exam_project(Exam *exam);

/* Takes over `request`. NULL after a warning that says what `doctor` could not check. */
json_t *exam_ask_python(Exam *exam, json_t *request, const char *what);

#endif
