package kv

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
)

// smallDisk mounts 64 KiB in a private namespace, which needs no root and ends with the spec.
func smallDisk() string {
	dir, output := GinkgoT().TempDir(), gbytes.NewBuffer()
	holder := exec.Command("unshare", "--map-root-user", "--mount",
		"sh", "-c", `mount -t tmpfs -o size=64k tmpfs "$0" && echo mounted && exec cat`, dir)
	holder.Stdout, holder.Stderr = output, output
	input, err := holder.StdinPipe()
	Expect(err).NotTo(HaveOccurred())
	Expect(holder.Start()).To(Succeed())
	DeferCleanup(holder.Wait)
	DeferCleanup(input.Close)
	Eventually(output, patience).Should(gbytes.Say("mounted"), "this spec needs user namespaces")
	return filepath.Join("/proc", strconv.Itoa(holder.Process.Pid), "root", dir)
}

var _ = It("refuses a write on a full disk, loses nothing, and recovers", func(ctx SpecContext) {
	disk := smallDisk()
	path, filler := filepath.Join(disk, "kvConfig.json"), filepath.Join(disk, "filler")
	table := mustOpen(InFile(path), roomy)
	Expect(table.Put(ctx, "ns", "k", "old")).To(Succeed())
	Expect(os.WriteFile(filler, make([]byte, 1<<20), 0o600)).To(MatchError(syscall.ENOSPC))

	Expect(table.Put(ctx, "ns", "k", "new")).To(MatchError(syscall.ENOSPC))
	Expect(table.Delete(ctx, "ns", "k")).To(MatchError(syscall.ENOSPC))
	Expect(entries(table, "ns")).To(Equal(map[string]string{"k": "old"}))
	Expect(entries(mustOpen(InFile(path), roomy), "ns")).To(Equal(map[string]string{"k": "old"}))
	Expect(os.ReadDir(disk)).To(HaveLen(2), "no temporary file is left")

	Expect(os.Remove(filler)).To(Succeed())
	Expect(table.Put(ctx, "ns", "k", "new")).To(Succeed())
})
