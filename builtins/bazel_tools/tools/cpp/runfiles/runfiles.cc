#include "tools/cpp/runfiles/runfiles.h"

#include <cstdlib>
#include <fstream>

#include <sys/stat.h>

namespace bazel {
namespace tools {
namespace cpp {
namespace runfiles {

using std::string;

namespace {

string Variable(const char *name)
{
    const char *value = std::getenv(name);
    return value ? value : "";
}

// The first of the paths that is a file of the type, or an empty string.
string FirstOfType(unsigned type, std::initializer_list<string> paths)
{
    for (const string &path : paths) {
        struct stat status;
        if (stat(path.c_str(), &status) == 0 && (status.st_mode & S_IFMT) == type)
            return path;
    }
    return "";
}

// Empty if the text does not end so.
string WithoutSuffix(const string &text, const string &suffix)
{
    bool has_it = text.size() >= suffix.size() &&
                  text.compare(text.size() - suffix.size(), suffix.size(), suffix) == 0;
    return has_it ? text.substr(0, text.size() - suffix.size()) : "";
}

string Unescape(const string &text)
{
    string plain;
    for (size_t i = 0; i < text.size(); i++) {
        bool is_escape = text[i] == '\\' && i + 1 < text.size();
        char c = text[is_escape ? ++i : i];
        plain += !is_escape ? c : c == 's' ? ' ' : c == 'n' ? '\n' : '\\';
    }
    return plain;
}

bool IsAbsolute(const string &path)
{
    return path[0] == '/' || (path.size() > 2 && path[1] == ':');
}

bool IsNormal(const string &path)
{
    string framed = (path[0] == '/' ? "" : "/") + path + "/";
    return framed.find("/../") == string::npos && framed.find("/./") == string::npos &&
           path.find("//") == string::npos;
}

} // namespace

Runfiles *Runfiles::CreateForTest(string *error)
{
    return CreateForTest("", error);
}

Runfiles *Runfiles::CreateForTest(const string &source_repository, string *error)
{
    return Create("", Variable("RUNFILES_MANIFEST_FILE"), Variable("TEST_SRCDIR"),
                  source_repository, error);
}

Runfiles *Runfiles::Create(const string &argv0, string *error)
{
    return Create(argv0, string(), error);
}

Runfiles *Runfiles::Create(const string &argv0, const string &source_repository, string *error)
{
    return Create(argv0, Variable("RUNFILES_MANIFEST_FILE"), Variable("RUNFILES_DIR"),
                  source_repository, error);
}

Runfiles *Runfiles::Create(const string &argv0, const string &runfiles_manifest_file,
                           const string &runfiles_dir, string *error)
{
    return Create(argv0, runfiles_manifest_file, runfiles_dir, "", error);
}

Runfiles *Runfiles::Create(const string &argv0, const string &runfiles_manifest_file,
                           const string &runfiles_dir, const string &source_repository,
                           string *error)
{
    string manifest = FirstOfType(S_IFREG, {runfiles_manifest_file});
    string directory = FirstOfType(S_IFDIR, {runfiles_dir});
    if (manifest.empty() && directory.empty() && !argv0.empty()) {
        manifest =
            FirstOfType(S_IFREG, {argv0 + ".runfiles/MANIFEST", argv0 + ".runfiles_manifest"});
        directory = FirstOfType(S_IFDIR, {argv0 + ".runfiles"});
    }
    if (manifest.empty() && directory.empty()) {
        if (error)
            *error = "cannot find runfiles: neither the environment names any, nor are there "
                     "any beside the program '" +
                     argv0 + "'";
        return nullptr;
    }
    if (manifest.empty())
        manifest = FirstOfType(S_IFREG, {directory + "/MANIFEST", directory + "_manifest"});
    if (directory.empty())
        directory = FirstOfType(
            S_IFDIR, {WithoutSuffix(manifest, "/MANIFEST"), WithoutSuffix(manifest, "_manifest")});

    Runfiles *runfiles = new Runfiles;
    runfiles->directory_ = directory;
    runfiles->source_repository_ = source_repository;
    runfiles->env_ = {{"RUNFILES_MANIFEST_FILE", manifest},
                      {"RUNFILES_DIR", directory},
                      {"JAVA_RUNFILES", directory}};
    runfiles->ReadManifest(manifest);
    runfiles->ReadRepositoryNames();
    return runfiles;
}

// Each line is "NAME PATH". One that starts with a space has escapes in both.
void Runfiles::ReadManifest(const string &path)
{
    std::ifstream file(path);
    for (string line; std::getline(file, line);) {
        size_t space = line.find(' ', 1);
        if (space == string::npos)
            continue;
        if (line[0] == ' ')
            manifest_[Unescape(line.substr(1, space - 1))] = Unescape(line.substr(space + 1));
        else
            manifest_[line.substr(0, space)] = line.substr(space + 1);
    }
}

// Each line is "SOURCE,APPARENT,CANONICAL".
void Runfiles::ReadRepositoryNames()
{
    std::ifstream file(Locate("_repo_mapping"));
    for (string line; std::getline(file, line);) {
        size_t comma = line.rfind(',');
        if (comma != string::npos)
            repository_names_[line.substr(0, comma)] = line.substr(comma + 1);
    }
}

string Runfiles::Locate(const string &path) const
{
    // The manifest lists a folder, and not the files in it.
    for (size_t end = path.size(); end != string::npos && end > 0; end = path.rfind('/', end - 1)) {
        auto entry = manifest_.find(path.substr(0, end));
        if (entry != manifest_.end())
            return entry->second + path.substr(end);
    }
    return directory_.empty() ? "" : directory_ + "/" + path;
}

string Runfiles::Rlocation(const string &path) const
{
    return Rlocation(path, source_repository_);
}

string Runfiles::Rlocation(const string &path, const string &source_repository) const
{
    if (path.empty() || !IsNormal(path))
        return "";
    if (IsAbsolute(path))
        return path;
    size_t slash = path.find('/');
    auto name = repository_names_.find(source_repository + "," + path.substr(0, slash));
    if (slash == string::npos || name == repository_names_.end())
        return Locate(path);
    return Locate(name->second + path.substr(slash));
}

std::unique_ptr<Runfiles> Runfiles::WithSourceRepository(const string &source_repository) const
{
    std::unique_ptr<Runfiles> copy(new Runfiles(*this));
    copy->source_repository_ = source_repository;
    return copy;
}

} // namespace runfiles
} // namespace cpp
} // namespace tools
} // namespace bazel
