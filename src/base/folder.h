#pragma once

#include "base/error.h"

/* With its parents. It may exist already, and must be writable. */
kr_status kr_folder_make(const char *path, kr_error *error);
