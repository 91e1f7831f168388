#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/future.h"
#include "hadoop/client/session.h"
#include "store/hdfs/hdfs_paths.h"

namespace howdah {

/// How the parts of the HDFS store reach their cluster: with paths checked, and with errors as the
/// Store contract has them.
class HdfsCalls {
 public:
  HdfsCalls(std::shared_ptr<hadoop::Cluster> cluster, std::string prefix)
      : cluster_(std::move(cluster)), prefix_(std::move(prefix)) {}

  [[nodiscard]] std::string full_name(std::string_view path) const {
    std::string full;
    full.reserve(prefix_.size() + path.size());
    return full.append(prefix_).append(path);
  }
  [[nodiscard]] const std::shared_ptr<hadoop::Cluster>& cluster() const { return cluster_; }
  hadoop::Session& session() { return cluster_->session(); }
  hadoop::NameNode& namenode() { return cluster_->session().namenode; }

  template <class T>
  static Future<T> settle(Result<Future<T>> started) {
    return started ? *std::move(started) : Future<T>(std::unexpected(std::move(started).error()));
  }

  /// Starts a NameNode call about `path`, and gives `convert` of its answer.
  template <class Start, class Convert>
  auto call(const std::string& path, Ancestors ancestors, Start start, Convert convert)
      -> Future<std::invoke_result_t<Convert, typename std::invoke_result_t<Start>::Value>> {
    auto started = attempt([&] {
      require_hdfs_name(path);
      return start();
    });
    return settle(std::move(started))
        .map([full = full_name(path), ancestors, convert = std::move(convert)](auto result) {
          try {
            return convert(unwrap(std::move(result)));
          } catch (const Error& error) {
            throw about_path(error, full, ancestors);
          }
        });
  }

  /// Does blocking work on `path`.
  template <class Work>
  std::invoke_result_t<Work> run(const std::string& path, Ancestors ancestors, Work work) {
    try {
      require_hdfs_name(path);
      return work();
    } catch (const Error& error) {
      throw about_path(error, full_name(path), ancestors);
    }
  }

  /// `call`, for an answer that needs no converting.
  template <class Start>
  std::invoke_result_t<Start> call(const std::string& path, Start start) {
    return settle(attempt([&] {
             require_hdfs_name(path);
             return start();
           }))
        .map([full = full_name(path)](auto result) {
          if (!result) throw about_path(result.error(), full, Ancestors::must_exist);
          return unwrap(std::move(result));
        });
  }

 protected:
  const std::shared_ptr<hadoop::Cluster> cluster_;

 private:
  const std::string prefix_;
};

}  // namespace howdah
