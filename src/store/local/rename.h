#pragma once

#include <span>
#include <string>
#include <vector>

#include "store/batch_commit.h"

namespace howdah::local {

/// See Store::rename. The new name is on disk when it returns.
void rename(const std::string& from, const std::string& to, bool overwrite);

/// See BatchCommit::rename_several.
std::vector<Result<void>> rename_several(std::span<const Renaming> renamings);

/// Renames without replacing on a file system that lacks RENAME_NOREPLACE, such as NFS: it first
/// claims the new name by a call that fails if the name is taken. Returns 0 or an errno.
int rename_by_claiming(const char* from, const char* to);

}  // namespace howdah::local
