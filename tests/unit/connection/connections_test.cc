#include "connection/connections.h"

#include <filesystem>

#include "support/errors.h"
#include "support/scoped_variable.h"
#include "support/site_xml.h"
#include "support/temp_dir.h"

namespace howdah {
namespace {

namespace fs = std::filesystem;

class Resolve : public testing::Test {
 public:
  [[nodiscard]] std::string url(std::string_view path, Intent intent = Intent::read) const {
    return Connections(options).resolve(path, intent).url();
  }

  void configure(std::string_view file, std::string_view default_fs) const {
    dir.write(file, site_xml(property_xml("fs.defaultFS", default_fs)));
  }

  TempDir dir;
  ClientOptions options;
  std::string here = "file://" + fs::current_path().string();
  ScopedVariable conf_dir{"HADOOP_CONF_DIR", dir.make_directory("conf")};
  ScopedVariable user{"HADOOP_USER_NAME", "etl"};
  ScopedVariable proxy_user{"HADOOP_PROXY_USER", std::nullopt};
};

TEST_F(Resolve, LocalPathsAreLiteralAndReadNoConfiguration) {
  options.conf = dir.path("missing");
  for (const char* path : {"file:/a/b", "file:///a//b/", "FILE://localhost/a/./b"}) {
    EXPECT_EQ(url(path, Intent::remove), "file:///a/b");
  }
  EXPECT_EQ(url("file:/a%20b/*?#c:d@e"), "file:///a%20b/*?#c:d@e");
  EXPECT_EQ(url("file:rel"), here + "/rel");
  EXPECT_EQ(url("./a:b", Intent::change), here + "/a:b");
  EXPECT_EQ(url("../x"), "file://" + (fs::current_path().parent_path() / "x").string());
  EXPECT_FAILS(configuration, dir.path("missing"), url("/a"));
}

TEST_F(Resolve, DotDotAfterALinkLeadsWhereTheSystemGoes) {
  fs::create_symlink(dir.make_directory("far/away"), dir.path("link"));
  EXPECT_EQ(url(dir.url("link/../b")), dir.url("far/b"));
  EXPECT_EQ(url(dir.url("link/..")), dir.url("far"));
  EXPECT_EQ(url(dir.url("link/..b")), dir.url("link/..b"));
  EXPECT_FAILS(not_found, "gone/../b", url(dir.url("gone/../b")));
}

TEST_F(Resolve, WithNothingConfiguredABarePathIsOnlyRead) {
  EXPECT_EQ(url("/a"), "file:///a");
  EXPECT_EQ(url("a"), here + "/a");
  EXPECT_FAILS(usage, "write file:/a", url("/a", Intent::change));
  EXPECT_FAILS(usage, "write file:/a", url("/a", Intent::remove));
  EXPECT_FAILS(configuration, "names no cluster", url("hdfs:///a"));
}

TEST_F(Resolve, DeletingLocallyNeedsTheScheme) {
  options.fs = "file:///";
  EXPECT_EQ(url("/a", Intent::change), "file:///a");
  EXPECT_FAILS(usage, "write file:/a", url("/a", Intent::remove));
  EXPECT_FAILS(usage, "write file:./a", url("./a", Intent::remove));
}

TEST_F(Resolve, BarePathsBelongToTheDefaultFileSystem) {
  configure("conf/core-site.xml", "hdfs://127.0.0.1:1/");
  for (const char* path : {"/a/b", "/a/x/../b/", "hdfs:///a/b", "hdfs:/a/b"}) {
    EXPECT_EQ(url(path, Intent::remove), "hdfs://127.0.0.1:1/a/b");
  }
  EXPECT_EQ(url("hdfs://me:hunter2@127.0.0.1:2/a@b"), "hdfs://127.0.0.1:2/a@b");
  EXPECT_EQ(url("hdfs://127.0.0.1:2"), "hdfs://127.0.0.1:2/");
  EXPECT_EQ(url("./a"), here + "/a");
}

TEST_F(Resolve, RelativePathsAreInTheActingUsersHome) {
  options.fs = "127.0.0.1:1";
  EXPECT_EQ(url("."), "hdfs://127.0.0.1:1/user/etl");
  options.user = "job/host@EXAMPLE.COM";
  EXPECT_EQ(url("a"), "hdfs://127.0.0.1:1/user/job/a");
  const ScopedVariable proxy("HADOOP_PROXY_USER", "analyst");
  options.settings = {"dfs.user.home.dir.prefix=/home"};
  EXPECT_EQ(url("a"), "hdfs://127.0.0.1:1/home/analyst/a");
}

TEST_F(Resolve, EachSourceOfSettingsWinsOverTheOneBefore) {
  const auto port = [&] { return url("/").substr(url("/").rfind(':') + 1); };
  configure("home/etc/hadoop/core-site.xml", "hdfs://127.0.0.1:1");
  const ScopedVariable home("HADOOP_HOME", dir.path("home"));
  {
    const ScopedVariable unset("HADOOP_CONF_DIR", "");
    EXPECT_EQ(port(), "1/");
  }
  configure("conf/core-site.xml", "hdfs://127.0.0.1:2");
  EXPECT_EQ(port(), "2/");
  configure("conf/hdfs-site.xml", "hdfs://127.0.0.1:3");
  EXPECT_EQ(port(), "3/");
  configure("last.xml", "hdfs://127.0.0.1:4");
  options.conf = dir.path("conf/core-site.xml") + ", " + dir.path("last.xml");
  EXPECT_EQ(port(), "4/");
  options.settings = {"fs.default.name=hdfs://127.0.0.1:5"};
  EXPECT_EQ(port(), "5/");
  options.fs = "hdfs://127.0.0.1:6";
  EXPECT_EQ(port(), "6/");
}

TEST_F(Resolve, OneFileSystemHasOneStore) {
  options.fs = "hdfs://127.0.0.1";
  Connections connections(options);
  const auto store = [&](const char* path) {
    return connections.resolve(path, Intent::read).store;
  };
  EXPECT_EQ(store("/a"), store("hdfs://127.0.0.1:8020/b"));
  EXPECT_NE(store("/a"), store("hdfs://127.0.0.1:1/a"));
  EXPECT_EQ(store("./a"), store("file:/b"));
}

TEST_F(Resolve, RefusesWhatLeadsNowhere) {
  for (const char* path : {"", "file:", "file://", "file://tmp/a", "hdfs:", "hdfs:a"}) {
    EXPECT_FAILS(usage, "", url(path)) << path;
  }
  EXPECT_FAILS(usage, "\"ftp\"", url("ftp://host/a"));
  EXPECT_FAILS(unsupported, "https:", url("https://bucket/a"));
  configure("conf/core-site.xml", "https://host");
  EXPECT_FAILS(unsupported, "fs.defaultFS: https:", url("/a"));
}

TEST_F(Resolve, ANamedConfigurationMustExist) {
  const ScopedVariable missing("HADOOP_CONF_DIR", dir.path("gone"));
  EXPECT_FAILS(configuration, "HADOOP_CONF_DIR", url("/a"));
  options.conf = dir.path("conf");
  EXPECT_FAILS(configuration, "core-site.xml", url("/a"));
}

TEST_F(Resolve, ErrorsShowNoSecret) {
  EXPECT_EQ(url("s3a://id:hunter2@bucket/a"), "s3a://bucket/a");
  for (const std::string_view path :
       {"s3a://id:hunter2/x@bucket/a", "x://id:hunter2@host", "file://id:hunter2@host/a",
        "hdfs://id:hunter2/x@127.0.0.1/a", "/a"}) {
    if (path == "/a") options.settings = {"password:hunter2"};
    const auto result = attempt([&] { return url(path); });
    ASSERT_FALSE(result);
    EXPECT_THAT(result.error().message(), testing::Not(testing::HasSubstr("hunter2")));
  }
}

}  // namespace
}  // namespace howdah
