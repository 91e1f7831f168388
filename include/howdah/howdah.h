// The whole public API. docs/library.md introduces it.
#pragma once

// IWYU pragma: begin_exports
#include "howdah/cancel.h"
#include "howdah/client.h"
#include "howdah/connection.h"
#include "howdah/copy.h"
#include "howdah/database.h"
#include "howdah/delete.h"
#include "howdah/doctor.h"
#include "howdah/entry.h"
#include "howdah/error.h"
#include "howdah/extract.h"
#include "howdah/info.h"
#include "howdah/list.h"
#include "howdah/load.h"
#include "howdah/splits.h"
#include "howdah/token.h"
#include "howdah/write.h"
// IWYU pragma: end_exports
