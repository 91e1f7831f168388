#include "store/azure/module/data_lake.h"

#include <azure/storage/files/datalake.hpp>

#include "base/relative_path.h"
#include "net/url.h"

namespace howdah::azure {
namespace {

namespace lake = Azure::Storage::Files::DataLake;
namespace policies = Azure::Core::Http::Policies;
using Azure::Core::Context;
using Azure::Core::Http::HttpStatusCode;
using object::Reply;

/// Names the directory of a listing. The SDK's own way escapes the name twice.
class DirectoryParameter final : public policies::HttpPolicy {
 public:
  static Context naming(std::string directory) {
    return Context().WithValue(key(), std::move(directory));
  }

  [[nodiscard]] std::unique_ptr<HttpPolicy> Clone() const override {
    return std::make_unique<DirectoryParameter>();
  }

  std::unique_ptr<Azure::Core::Http::RawResponse> Send(Azure::Core::Http::Request& request,
                                                       policies::NextHttpPolicy next,
                                                       const Context& context) const override {
    if (std::string directory; context.TryGetValue(key(), directory) && !directory.empty()) {
      request.GetUrl().AppendQueryParameter("directory", net::percent_encode(directory));
    }
    return next.Send(request, context);
  }

 private:
  static const Context::Key& key() {
    static const Context::Key key;
    return key;
  }
};

lake::DataLakeFileSystemClient connect(const Session& session) {
  lake::DataLakeClientOptions options;
  options.PerOperationPolicies.push_back(std::make_unique<DirectoryParameter>());
  return session.make_client<lake::DataLakeFileSystemClient>(session.settings().lake_endpoint,
                                                             std::move(options));
}

class SdkDataLake final : public DataLake {
 public:
  explicit SdkDataLake(const Session& session) : session_(&session), client_(connect(session)) {}

  Reply<object::Listing> list(const object::ListRequest& request) override {
    return session_->call([&] {
      lake::ListPathsOptions options;
      options.PageSizeHint = static_cast<std::int32_t>(request.max_keys);
      if (!request.token.empty()) options.ContinuationToken = request.token;
      const std::string directory = parent_of(request.prefix);
      auto page =
          client_.ListPaths(!request.delimited, options, DirectoryParameter::naming(directory));
      object::Listing listing{.next_token = page.NextPageToken.ValueOr("")};
      for (lake::Models::PathItem& item : page.Paths) {
        if (item.Name == directory) continue;  // A file lists itself.
        listing.objects.push_back({.key = std::move(item.Name),
                                   .size = static_cast<std::uint64_t>(item.FileSize),
                                   .modified = timestamp_of(item.LastModified),
                                   .version = version_of(item.ETag),
                                   .is_directory = item.IsDirectory,
                                   .owner = std::move(item.Owner),
                                   .group = std::move(item.Group),
                                   .permissions = mode_of(item.Permissions)});
      }
      return listing;
    });
  }

  Reply<void> make_directory(const std::string& key) override {
    return session_->call([&] {
      check_new_name(key);
      lake::CreatePathOptions options;
      options.AccessConditions.IfNoneMatch = Azure::ETag::Any();
      client_.GetDirectoryClient(key).Create(options);
    });
  }

  Reply<void> rename(const std::string& from, const std::string& to, bool overwrite) override {
    return session_->call([&] {
      check_new_name(to);
      lake::RenameFileOptions options;
      if (!overwrite || remove_if_directory(to)) {
        options.AccessConditions.IfNoneMatch = Azure::ETag::Any();
      }
      // The request is the same for a directory.
      client_.RenameFile(from, to, options);
    });
  }

  Reply<void> remove_directory(const std::string& key, bool recursive) override {
    return session_->call([&] {
      const lake::DataLakeDirectoryClient directory = client_.GetDirectoryClient(key);
      // The SDK follows continuations.
      recursive ? directory.DeleteRecursive() : directory.DeleteEmpty();
    });
  }

 private:
  /// The service does not promise that a directory takes the place of an empty one.
  [[nodiscard]] bool remove_if_directory(const std::string& key) const {
    try {
      if (!session_->blob(key).GetProperties().Value.Metadata.contains(folder_flag)) return false;
      client_.GetDirectoryClient(key).DeleteEmpty();
      return true;
    } catch (const StorageException& refusal) {
      if (refusal.StatusCode != HttpStatusCode::NotFound) throw;
      return false;
    }
  }

  const Session* session_;
  lake::DataLakeFileSystemClient client_;
};

/// Whether the answer is only that this login may not ask, or not in this way.
bool is_declined(const StorageException& refusal) {
  return refusal.StatusCode == HttpStatusCode::BadRequest ||
         (refusal.StatusCode == HttpStatusCode::Forbidden &&
          refusal.ErrorCode != "AuthenticationFailed");
}

bool is_hierarchical(const Session& session) {
  if (const auto known = session.settings().hierarchical) return *known;
  try {
    return session.container().GetAccountInfo().Value.IsHierarchicalNamespaceEnabled;
  } catch (const StorageException& refusal) {
    if (!is_declined(refusal)) throw;
  } catch (const std::out_of_range&) {  // NOLINT(bugprone-empty-catch): Azurite's reply omits it.
  }
  // A login with only ACLs may not read the account's properties. A flat account has no ACLs.
  try {
    connect(session).GetDirectoryClient("").GetAccessControlList();
    return true;
  } catch (const StorageException& refusal) {
    if (!is_declined(refusal)) throw;
    return refusal.StatusCode == HttpStatusCode::Forbidden &&
           session.settings().likely_hierarchical;
  }
}

}  // namespace

std::unique_ptr<DataLake> find_data_lake(const Session& session) {
  return is_hierarchical(session) ? std::make_unique<SdkDataLake>(session) : nullptr;
}

}  // namespace howdah::azure
