package main

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"lakeglass/explore"
)

// engineFunctions gives the engine's function names as a JavaScript string, with spaces between them.
// Only the full build knows them all, and typing in the editor is no reason to download that.
func engineFunctions() (string, error) {
	session := explore.NewSession(explore.Options{})
	defer session.Close()
	ctx := context.Background()
	result, err := session.Query(ctx, "SHOW FUNCTIONS")
	if err != nil {
		return "", fmt.Errorf("listing the engine's functions: %w", err)
	}
	var names []byte
	for batch, err := range result.Batches(ctx) {
		for row := 0; err == nil && row < batch.Len(); row++ {
			names, err = batch.AppendText(append(names, ' '), row, 0)
		}
		if err != nil {
			return "", fmt.Errorf("reading the engine's functions: %w", err)
		}
	}
	return strconv.Quote(strings.TrimSpace(string(names))), nil
}
