#pragma once

#include <functional>
#include <vector>

#include "howdah/copy.h"
#include "ops/options/declaration.h"
#include "store/store.h"

namespace howdah {

const Declaration<CopyOptions>& copy_declaration();

using OnCopyResult = std::function<void(const CopyResult&)>;

struct FileToCopy;

/// Has other machines copy files of a tree, and sets the `outcome` of those that they did. The
/// directories that the files need have been made. `destination` is the tree's top.
using DealFiles = std::function<void(const Location& source, const Location& destination,
                                     std::vector<FileToCopy>&)>;

/// `copy`, but an entry's failure is only a result.
void copy_all(const Client& client, const CopyOptions& options, const OnCopyResult& on_result,
              const DealFiles& deal = {});

}  // namespace howdah
