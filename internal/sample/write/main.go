// Command write puts the sample table into a new folder.
package main

import (
	"log"
	"os"

	"lakeglass/internal/sample"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("Usage: go run ./internal/sample/write FOLDER")
	}
	files, err := sample.Files()
	if err == nil {
		err = os.CopyFS(os.Args[1], files)
	}
	if err != nil {
		log.Fatal(err)
	}
}
