// Ending transactions, one's own or a dead load's. Any number of processes may do so at once, and
// any of them may die at any point.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "ops/table/commit_format.h"

namespace howdah::table {

/// One that is missing is fine.
void remove_if_empty(Store& store, const std::string& directory);

/// Starts `call` for each name, several at once, and throws the first error.
void for_each_name(Store& store, const std::vector<std::string>& names,
                   const std::function<Future<void>(const std::string&)>& call);

/// Stops `load`, which holds the lock of `directory`, from moving anything more, and then
/// tells whether it has committed. Nothing if it does not hold the lock.
std::optional<bool> close_transaction(Store& store, const std::string& directory,
                                      const Transaction& load);

/// After `close_transaction`: undoes the load unless it has committed, and frees the lock.
void release_transaction(Store& store, const std::string& directory, const Transaction& load,
                         bool committed);

/// After `release_transaction`: moves what the load replaced to the trash, if there is one, and
/// removes the rest. Returns the URL in the trash, or nothing.
std::string dispose(Store& store, const std::string& directory, const std::string& id);

/// Returns once the lock of `directory` has been free. A holder that has changed nothing there for
/// `patience` is ended. That is safe even if it lives: it has committed, or it fails cleanly.
void await_lock(Store& store, const std::string& directory, Duration patience);

/// Disposes of what loads that are over, or that began more than a week ago, left among `entries`
/// of `directory`. What cannot be removed is left.
void sweep(Store& store, const std::string& directory, const std::vector<Listed>& entries);

}  // namespace howdah::table
