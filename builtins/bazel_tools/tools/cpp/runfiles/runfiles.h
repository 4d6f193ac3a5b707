// Finds a program's data files at run time.
//
//     std::string error;
//     std::unique_ptr<Runfiles> runfiles(
//         Runfiles::Create(argv[0], BAZEL_CURRENT_REPOSITORY, &error));
//     std::string path = runfiles->Rlocation("my_workspace/path/to/data.txt");
//
// Each target with this library in its deps has the macro BAZEL_CURRENT_REPOSITORY.
#ifndef THYME_TOOLS_CPP_RUNFILES_H_
#define THYME_TOOLS_CPP_RUNFILES_H_

#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace bazel
{
namespace tools
{
namespace cpp
{
namespace runfiles
{

class Runfiles
{
  public:
    virtual ~Runfiles() = default;

    // Each of these returns an object that the caller owns. If there are no runfiles it returns
    // null, and says why in `error` unless that is null. `source_repository` is the canonical
    // name of the repository whose names for others are used; the default is the main one.

    // For a test, by RUNFILES_MANIFEST_FILE and TEST_SRCDIR.
    static Runfiles *CreateForTest(std::string *error = nullptr);
    static Runfiles *CreateForTest(const std::string &source_repository,
                                   std::string *error = nullptr);

    // By RUNFILES_MANIFEST_FILE and RUNFILES_DIR, or else beside the program.
    static Runfiles *Create(const std::string &argv0, std::string *error = nullptr);
    static Runfiles *Create(const std::string &argv0, const std::string &source_repository,
                            std::string *error = nullptr);

    // By the given manifest and folder, which may be empty, or else beside the program.
    static Runfiles *Create(const std::string &argv0, const std::string &runfiles_manifest_file,
                            const std::string &runfiles_dir, std::string *error = nullptr);
    static Runfiles *Create(const std::string &argv0, const std::string &runfiles_manifest_file,
                            const std::string &runfiles_dir, const std::string &source_repository,
                            std::string *error = nullptr);

    // Where "REPOSITORY/path" is, if it exists. Empty if the path is not normal, or if there is
    // only a manifest and that lacks it. An absolute path is returned as it is.
    std::string Rlocation(const std::string &path) const;
    std::string Rlocation(const std::string &path, const std::string &source_repository) const;

    // The variables by which a child process finds the same runfiles.
    const std::vector<std::pair<std::string, std::string>> &EnvVars() const
    {
        return env_;
    }

    std::unique_ptr<Runfiles> WithSourceRepository(const std::string &source_repository) const;

  private:
    Runfiles() = default;
    Runfiles(const Runfiles &) = default;

    void ReadManifest(const std::string &path);
    void ReadRepositoryNames();
    std::string Locate(const std::string &path) const;

    std::string directory_, source_repository_;
    std::map<std::string, std::string> manifest_;
    std::map<std::string, std::string> repository_names_; // by "SOURCE,APPARENT"
    std::vector<std::pair<std::string, std::string>> env_;
};

} // namespace runfiles
} // namespace cpp
} // namespace tools
} // namespace bazel

#endif
