// Command image packs a directory as a one-layer container image, with no Docker daemon.
// The same files always give the same image.
package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/spf13/pflag"
)

func main() {
	config := v1.ConfigFile{OS: "linux", RootFS: v1.RootFS{Type: "layers"}}
	root := pflag.String("root", "", "directory that becomes the image's /")
	output := pflag.String("output", "", "tarball to write")
	tags := pflag.StringArray("tag", nil, "REPOSITORY:TAG of the image; may be repeated")
	pflag.StringVar(&config.Architecture, "arch", runtime.GOARCH, "architecture of the programs")
	pflag.StringArrayVar(&config.Config.Entrypoint, "entrypoint", nil, "program to run")
	pflag.StringArrayVar(&config.Config.Env, "env", nil, "NAME=VALUE; may be repeated")
	pflag.StringVar(&config.Config.User, "user", "", "UID:GID to run as")
	pflag.StringVar(&config.Config.WorkingDir, "workdir", "/", "directory to start in")
	pflag.Parse()

	if err := write(*output, *root, *tags, &config); err != nil {
		fmt.Fprintln(os.Stderr, "image:", err)
		os.Exit(1)
	}
}

func write(output, root string, tags []string, config *v1.ConfigFile) error {
	if output == "" || root == "" || len(tags) == 0 {
		return errors.New("--output, --root and --tag are required")
	}
	image, err := build(root, config)
	if err != nil {
		return fmt.Errorf("packing %s: %w", root, err)
	}
	tagged := map[name.Tag]v1.Image{}
	for _, text := range tags {
		tag, err := name.NewTag(text)
		if err != nil {
			return err
		}
		tagged[tag] = image
	}
	return tarball.MultiWriteToFile(output, tagged)
}

func build(root string, config *v1.ConfigFile) (v1.Image, error) {
	files, err := archive(os.DirFS(root))
	if err != nil {
		return nil, err
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(files)), nil }
	layer, err := tarball.LayerFromOpener(open, tarball.WithCompressedCaching, tarball.WithCompressionLevel(gzip.BestSpeed))
	if err != nil {
		return nil, err
	}
	base, err := mutate.ConfigFile(empty.Image, config)
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(base, layer)
}

// archive leaves out owners, times and modes, which vary with the builder's account and umask.
// Only /tmp is writable. Symbolic links to files are followed.
func archive(root fs.FS) ([]byte, error) {
	const readAndRunByAll, sharedScratch = 0o755, 0o1777
	var buffer bytes.Buffer
	writer := tar.NewWriter(&buffer)
	err := fs.WalkDir(root, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == "." {
			return err
		}
		if entry.IsDir() {
			directory := tar.Header{Typeflag: tar.TypeDir, Name: path + "/", Mode: readAndRunByAll}
			if path == "tmp" {
				directory.Mode = sharedScratch
			}
			return writer.WriteHeader(&directory)
		}
		content, err := fs.ReadFile(root, path)
		if err != nil {
			return err
		}
		if err := writer.WriteHeader(&tar.Header{Name: path, Mode: readAndRunByAll, Size: int64(len(content))}); err != nil {
			return err
		}
		_, err = writer.Write(content)
		return err
	})
	err = errors.Join(err, writer.Close())
	return buffer.Bytes(), err
}
