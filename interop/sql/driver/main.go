// Command driver answers statements for the comparison with Spark, over the Parquet files that its arguments name.
// Each line of input is a statement as a JSON string. Each line of output is its outcome with shortcuts on and off.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"
	"os"
	"time"

	"lakeglass/explore"
	"lakeglass/explore/format/parquet"
	"lakeglass/explore/store/disk"
	"lakeglass/explore/table/folder"
)

// patience turns a hang into a failure of one statement.
const patience = time.Minute

type outcome struct {
	Types []string `json:"types"`
	// Rows holds each cell as JSON text, or nil for NULL.
	Rows  [][]*string `json:"rows"`
	Error string      `json:"error"`
	// Planned says that the statement was accepted, so that an error came from its values.
	Planned bool `json:"planned"`
}

func main() {
	if err := serve(os.Args[1:]); !errors.Is(err, io.EOF) {
		log.Fatal(err)
	}
}

func serve(tables []string) error {
	var sessions []*explore.Session
	for _, options := range []explore.Options{{Workers: 3}, {Workers: 1, NoPushdown: true}} {
		session := explore.NewSession(options, disk.New(), parquet.New(), folder.New())
		defer session.Close()
		for _, table := range tables {
			if _, err := session.Open(context.Background(), "", table); err != nil {
				return err
			}
		}
		sessions = append(sessions, session)
	}
	input, output := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for {
		var statement string
		if err := input.Decode(&statement); err != nil {
			return err
		}
		outcomes := make([]outcome, len(sessions))
		for i, session := range sessions {
			if err := outcomes[i].fill(session, statement); err != nil {
				outcomes[i].Error = err.Error()
			}
		}
		if err := output.Encode(outcomes); err != nil {
			return err
		}
	}
}

func (o *outcome) fill(session *explore.Session, statement string) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	result, err := session.Query(ctx, statement)
	if err != nil {
		return err
	}
	defer result.Close()
	o.Planned = true
	for _, column := range result.Columns() {
		o.Types = append(o.Types, column.Type)
	}
	for batch, err := range result.Batches(ctx) {
		if err != nil {
			return err
		}
		for row := range batch.Len() {
			cells := make([]*string, len(o.Types))
			for column := range cells {
				text, err := batch.AppendJSON(nil, row, column)
				if err != nil {
					return err
				}
				if !batch.IsNull(row, column) {
					cells[column] = new(string(text))
				}
			}
			o.Rows = append(o.Rows, cells)
		}
	}
	return nil
}
