package harness

import (
	"fmt"
	"path/filepath"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/proto"
)

// Drop drags files or folders from the disk onto the page. The browser makes
// the events, so the page gets what a user's drop would give it.
func Drop(page *rod.Page, paths ...string) error {
	const copyOperation = 1
	data := &proto.InputDragData{Items: []*proto.InputDragDataItem{}, DragOperationsMask: copyOperation}
	for _, path := range paths {
		absolute, err := filepath.Abs(path)
		if err != nil {
			return err
		}
		data.Files = append(data.Files, absolute)
	}
	for _, step := range []proto.InputDispatchDragEventType{
		proto.InputDispatchDragEventTypeDragEnter,
		proto.InputDispatchDragEventTypeDragOver,
		proto.InputDispatchDragEventTypeDrop,
	} {
		if err := (proto.InputDispatchDragEvent{Type: step, X: 300, Y: 300, Data: data}).Call(page); err != nil {
			return fmt.Errorf("%s: %w", step, err)
		}
	}
	return nil
}
