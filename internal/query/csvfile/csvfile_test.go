package csvfile

import (
	"math"
	"strings"
	"testing"
)

func TestTextNeverBecomesAFormulaAndNumbersStayNumbers(t *testing.T) {
	t.Parallel()
	var file strings.Builder
	err := Write(&file, []string{"=a", "b", "c", "d"}, [][]any{
		{"=1+1", "+1", "-1", "@SUM(A1)"},
		{"\t=1", "a=b", "one, \"two\"\nthree", ""},
		{-1, -0.25, 1234567.125, 1e-9},
		{nil, true, math.Inf(-1), int64(1 << 40)},
	})
	want := "'=a,b,c,d\n'=1+1,'+1,'-1,'@SUM(A1)\n'\t=1,a=b,\"one, \"\"two\"\"\nthree\",\n-1,-0.25,1234567.125,1e-09\n,true,,1099511627776\n"
	if err != nil || file.String() != want {
		t.Errorf("got %q, %v\nwant %q", &file, err, want)
	}
}
