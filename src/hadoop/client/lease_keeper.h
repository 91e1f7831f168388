#pragma once

#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "hadoop/datanode/pipeline.h"
#include "hadoop/namenode/namenode.h"

namespace howdah::hadoop {

/// Keeps open files alive while their callers do other things: it renews the client's lease and
/// sends heartbeats down idle pipelines. Its thread starts with the first file. Thread-safe.
class LeaseKeeper {
 public:
  LeaseKeeper(NameNode& namenode, Duration renewal, Duration datanode_timeout);

  /// Until `remove`, which must come before the pipeline is destroyed.
  void add(Pipeline& pipeline);
  void remove(Pipeline& pipeline);
  /// Call it with the `name_space` of each file that is opened.
  void cover(const std::string& name_space);

 private:
  void run();

  NameNode& namenode_;
  const Duration renewal_;
  const Duration tick_;
  std::mutex mutex_;
  std::condition_variable_any has_files_;
  std::vector<Pipeline*> pipelines_;
  std::vector<std::string> namespaces_;
  std::jthread thread_;
};

}  // namespace howdah::hadoop
