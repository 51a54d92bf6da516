package filewrite

import (
	"archive/zip"
	"context"
	"fmt"
	"io"
	"strconv"

	"github.com/klauspost/compress/flate"

	"lakeglass/explore/internal/text/spell"
	"lakeglass/explore/internal/vector"
)

const (
	excelRows    = 1 << 20
	excelColumns = 1 << 14
)

// A workbook streams its sheets into the zip, with inline strings. excelize would
// hold them in temporary files, or in the browser in memory, until the end.
type workbook struct {
	archive *zip.Writer
	columns []sheetColumn
	styles  styles

	sheet  io.Writer
	sheets int
	// row is the number of the sheet's last row, and rows counts the data rows of all sheets.
	row, rows    int
	sheetRows    int
	buffer, text []byte
}

type sheetColumn struct {
	vector.Field
	letters string
	// style is for the column's numbers or dates, and fractionStyle for times with milliseconds.
	style, fractionStyle int
	// misfits counts, for each of Excel's limits, the values that exceed it.
	misfits [limitCount]int
}

func newWorkbook(w io.Writer, fields []vector.Field) (Writer, error) {
	if len(fields) > excelColumns {
		return nil, fmt.Errorf("the result has %d columns, and an Excel sheet holds %d; select fewer, or choose another format", len(fields), excelColumns)
	}
	b := &workbook{archive: zip.NewWriter(w), sheetRows: excelRows}
	b.archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, 2) })
	for i, field := range fields {
		c := sheetColumn{Field: field, letters: columnLetters(i)}
		c.style, c.fractionStyle = b.styles.forType(field.Type)
		b.columns = append(b.columns, c)
	}
	return b, nil
}

func columnLetters(index int) string {
	if index < 26 {
		return string(rune('A' + index))
	}
	return columnLetters(index/26-1) + columnLetters(index%26)
}

func (b *workbook) Write(ctx context.Context, batch *vector.Batch) error {
	for row := range batch.Len {
		if b.sheet == nil || b.row == b.sheetRows {
			if err := b.nextSheet(batch); err != nil {
				return err
			}
		}
		b.rows++
		b.startRow()
		for i, v := range batch.Columns {
			if err := b.cell(&b.columns[i], v, row); err != nil {
				return vector.ColumnError(b.columns[i].Name, fmt.Errorf("row %d: %w", b.rows, err))
			}
		}
		if b.buffer = append(b.buffer, "</row>"...); len(b.buffer) < 64<<10 {
			continue
		}
		if err := b.flush(); err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

func (b *workbook) startRow() {
	b.row++
	b.buffer = append(strconv.AppendInt(append(b.buffer, `<row r="`...), int64(b.row), 10), `">`...)
}

func (b *workbook) flush() error {
	_, err := b.sheet.Write(b.buffer)
	b.buffer = b.buffer[:0]
	return err
}

// nextSheet fits its columns to the first rows of a batch.
func (b *workbook) nextSheet(sample *vector.Batch) (err error) {
	if err := b.endSheet(); err != nil {
		return err
	}
	b.sheets, b.row = b.sheets+1, 0
	if b.sheet, err = b.archive.Create(fmt.Sprintf("xl/worksheets/sheet%d.xml", b.sheets)); err != nil {
		return err
	}
	b.buffer = append(b.buffer, sheetStart...)
	for i, c := range b.columns {
		b.buffer = fmt.Appendf(b.buffer, `<col min="%d" max="%[1]d" width="%d" customWidth="1"/>`, i+1, c.width(sample, i))
	}
	b.buffer = append(b.buffer, "</cols><sheetData>"...)
	b.startRow()
	for i := range b.columns {
		c := &b.columns[i]
		b.text = spell.String(b.text[:0], []byte(c.Name))
		if err := b.textCell(c, headerStyle); err != nil {
			return fmt.Errorf("the name of column %d: %w", i+1, err)
		}
	}
	b.buffer = append(b.buffer, "</row>"...)
	return nil
}

func (b *workbook) endSheet() error {
	if b.sheet == nil {
		return nil
	}
	b.buffer = append(b.buffer, "</sheetData></worksheet>"...)
	return b.flush()
}

func (b *workbook) Close() error {
	if b.sheet == nil {
		if err := b.nextSheet(&vector.Batch{}); err != nil {
			return err
		}
	}
	if err := b.endSheet(); err != nil {
		return err
	}
	for _, part := range workbookParts(b.sheets, b.styles) {
		file, err := b.archive.Create(part.path)
		if err == nil {
			_, err = io.WriteString(file, xmlStart+part.content)
		}
		if err != nil {
			return err
		}
	}
	return b.archive.Close()
}

func (b *workbook) notices() (notices []string) {
	if b.sheets > 1 {
		notices = append(notices, fmt.Sprintf("An Excel sheet holds %d rows under its header, so the %d rows take %d sheets.", b.sheetRows-1, b.rows, b.sheets))
	}
	for limit, sentence := range limitSentences {
		columns := ""
		for _, c := range b.columns {
			if count := c.misfits[limit]; count > 0 {
				columns += fmt.Sprintf(", %d in %q", count, c.Name)
			}
		}
		if columns != "" {
			notices = append(notices, sentence+":"+columns[1:]+".")
		}
	}
	return notices
}
