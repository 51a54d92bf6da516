// Package reloop gives a WebAssembly module of Go's real loops and branches.
//
// Go turns every jump into a trip through one table at the top of its function, so that a goroutine can resume
// anywhere. A browser's compiler then sees a single loop in which any block may follow any other, and keeps
// little in registers. Here jumps become direct, and a table is consulted only when a goroutine resumes.
package reloop

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
)

const (
	header      = "\x00asm\x01\x00\x00\x00"
	codeSection = 10
)

// Module rewrites every function that has the shape which Go's assembler gives, and leaves the rest as it is.
func Module(module []byte) ([]byte, error) {
	if !bytes.HasPrefix(module, []byte(header)) {
		return nil, errors.New("not a WebAssembly module")
	}
	rewritten := append(make([]byte, 0, len(module)), header...)
	for in := (reader{data: module, at: len(header)}); in.at < len(module); {
		id, content := in.byte(), in.sized()
		err := in.err
		if id == codeSection && err == nil {
			content, err = rewriteCode(content)
		}
		if err != nil {
			return nil, fmt.Errorf("section %d: %w", id, err)
		}
		rewritten = appendSized(append(rewritten, id), content)
	}
	return rewritten, nil
}

func rewriteCode(section []byte) ([]byte, error) {
	in := reader{data: section}
	count := in.number()
	rewritten := appendNumber(make([]byte, 0, len(section)), count)
	for i := 0; i < count && in.err == nil; i++ {
		body := in.sized()
		f, err := parseFunction(body)
		if err != nil {
			return nil, fmt.Errorf("function %d: %w", i, err)
		} else if f != nil {
			body = f.emit()
		}
		rewritten = appendSized(rewritten, body)
	}
	return rewritten, in.err
}

func appendNumber(dst []byte, n int) []byte { return binary.AppendUvarint(dst, uint64(n)) }

func appendSized(dst, content []byte) []byte {
	return append(appendNumber(dst, len(content)), content...)
}
