package scratch

import (
	"crypto/rand"
	"os"
	"path/filepath"
)

// deleteOnClose is FILE_FLAG_DELETE_ON_CLOSE, which os.OpenFile passes on.
const deleteOnClose = 0x04000000

// createFleeting makes a file that Windows removes with its last handle, and so even if the process is killed.
func createFleeting(folder string) (*os.File, error) {
	return os.OpenFile(filepath.Join(folder, namePrefix+rand.Text()), os.O_RDWR|os.O_CREATE|os.O_EXCL|deleteOnClose, 0o600)
}
