#pragma once

#include <functional>

#include "howdah/copy.h"
#include "ops/options/declaration.h"

namespace howdah {

const Declaration<CopyOptions>& copy_declaration();

using OnCopyResult = std::function<void(const CopyResult&)>;

/// `copy`, but an entry's failure is only a result.
void copy_all(const Client& client, const CopyOptions& options, const OnCopyResult& on_result);

}  // namespace howdah
