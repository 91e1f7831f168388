// One file of a -cp, -put or -get.
#pragma once

#include <functional>
#include <string>

#include "cli/dfs/item.h"
#include "ops/copy/copier.h"

namespace howdah::cli::dfs {

struct CopyRules {
  bool overwrites = false;
  /// Letters of "topax": times, owner, permissions, ACL, extended attributes.
  std::string preserved;
  /// The CRCs of a local copy go into a file beside it, where Java looks for them.
  bool writes_crcs = false;
  bool removes_source = false;
};

/// A new file as Java makes it, with the mode that the umask gives, but whole or not at all.
StagedOptions staging(bool overwrites);
/// The same for a target that has been seen to be free, unless it `overwrites`.
StagedOptions staging_where_free(bool overwrites);

/// Runs `write`, and puts a taken name in Java's words.
void put_in_place(const Item& target, const std::function<void()>& write);

/// Makes `target` from what `produce` gives its sink.
void write_file(const Item& target, bool overwrites,
                const std::function<void(const ByteSink&)>& produce);

/// Blocks; from any thread. Unless it overwrites, the caller has seen that `target` is free.
void copy_file(Copier& copier, const Item& source, const Item& target, const CopyRules& rules);

/// What is left to do once a file, or all in a directory, has been copied.
void finish_copy(const Item& source, const Item& target, const CopyRules& rules);

/// Removes the CRCs that Java has left beside a local file, which would fail its next read.
void remove_crcs(const Item& item);

}  // namespace howdah::cli::dfs
