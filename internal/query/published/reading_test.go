package published

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
	"github.com/inferencex/ixw/internal/domain/metric"
)

var usualPlane = analysis.PlaneOf("", "")

// measured returns a point of one node, a ninth of whose tokens are output.
func measured(hardware string, interactivity, throughput float64) *domain.Point {
	p := &domain.Point{}
	p.Run = &domain.Run{}
	p.Config.Hardware, p.Config.GPUs = hardware, 8
	p.Workload = domain.Workload{ISL: 8192, OSL: 1024}
	p.Metrics = domain.NewMetrics(map[string]float64{
		domain.Interactivity: interactivity, domain.Throughput: throughput, analysis.OutputThroughput: throughput / 9}, nil)
	return p
}

func near(a, b float64) bool { return math.Abs(a-b) <= 1e-9*math.Abs(b) }

func TestAFrontierThatIsFasterThanAskedGivesALimit(t *testing.T) {
	drawn := Draw(usualPlane, []*domain.Point{measured("gb300", 22, 16000), measured("gb300", 60, 9000)})
	for x, want := range map[float64]string{20: "at least 16,000", 22: "16,000.0", 41: "≈ 12,500", 61: "–"} {
		r := drawn.Read(x)
		if got := r.Text(metric.Of(domain.Throughput)); got != want || r.Y != nil && r.AtLeast != nil {
			t.Errorf("at %g: %q, want %q: %+v", x, got, want, r)
		}
	}
}

func TestOnAnAxisWhereLessIsBetterTheLimitLiesAtTheOtherEnd(t *testing.T) {
	plane := usualPlane
	plane.LowerX = true
	drawn := Draw(plane, []*domain.Point{measured("b200", 1, 100), measured("b200", 2, 300)})
	if r := drawn.Read(5); r.AtLeast == nil || *r.AtLeast != 300 {
		t.Errorf("beyond the slowest point: %+v", r)
	}
	if r := drawn.Read(0.5); r.Figure() != nil {
		t.Errorf("before the fastest point: %+v", r)
	}
}

func TestAGroupIsNeverWorseThanItsBestHardware(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		x := 1 + 99*random.Float64()
		var all []*domain.Point
		var members []*Reading
		for _, hardware := range []string{"b200", "gb300", "h100"} {
			var own []*domain.Point
			for range 1 + random.IntN(5) {
				own = append(own, measured(hardware, 1+99*random.Float64(), 1+9999*random.Float64()))
			}
			all = append(all, own...)
			members = append(members, Draw(usualPlane, own).Read(x))
		}
		group := Draw(usualPlane, all).Read(x)
		for _, member := range members {
			if CompareFigures(group.Figure(), member.Figure(), false) > 0 {
				t.Fatalf("the group reads %+v, and a member %+v", group, member)
			}
		}
	}
}

// A third point bends the curve down, so the first two read above all three.
func TestAPartNeverBeatsTheWholeInWhatWasMeasured(t *testing.T) {
	points := []*domain.Point{measured("b300", 77, 3304), measured("b300", 237, 996), measured("b300", 97, 1651)}
	for x, want := range map[float64][2]float64{20: {3304, 3304}, 77: {3304, 3304}, 90: {996, 1651}, 100: {996, 996}} {
		part, whole := Draw(usualPlane, points[:2]).Read(x), Draw(usualPlane, points).Read(x)
		if got := [2]float64{*part.Measured, *whole.Measured}; got != want {
			t.Errorf("at %g: %v, want %v", x, got, want)
		}
	}
	if r := Draw(usualPlane, points).Read(238); r.Measured != nil {
		t.Errorf("beyond the fastest point: %+v", r)
	}
	plane := usualPlane
	plane.LowerX, plane.LowerY = true, true
	if r := Draw(plane, points).Read(100); *r.Measured != 1651 {
		t.Errorf("where less is better: %g", *r.Measured)
	}
}

func TestEqualValuesShareARankAndAbsentOnesHaveNone(t *testing.T) {
	readings := []*Reading{{}, {Y: new(1.0)}, {AtLeast: new(5.0)}, {Y: new(5.0)}}
	Rank(readings, func(r *Reading) *Reading { return r }, false)
	if *readings[0].Rank != 1 || *readings[1].Rank != 1 || *readings[2].Rank != 3 || readings[3].Rank != nil {
		t.Errorf("%+v %+v %+v %+v", readings[0], readings[1], readings[2], readings[3])
	}
}

func TestOutputIsCountedAndChargedOverAllGPUs(t *testing.T) {
	p := measured("gb300", 50, 9000)
	p.Config.Disagg, p.Config.GPUs, p.Config.Prefill.GPUs, p.Config.Decode.GPUs = true, 32, 24, 8
	p.Metrics = domain.NewMetrics(map[string]float64{domain.Interactivity: 50, domain.Throughput: 9000, analysis.OutputThroughput: 4000}, nil)
	pricing := Pricing{Custom: map[string]float64{"gb300": 3.6}}
	for y, want := range map[string]float64{domain.Throughput: 9000, analysis.OutputThroughput: 1000} {
		r := pricing.appraise(catalog.Builtin(), Draw(analysis.PlaneOf("", y), []*domain.Point{p}).Read(50))
		if *r.Y != want || !near(r.Cost.Total, 1.0/9) || !near(*r.Cost.Output, 1) || !near(*r.PerMegawatt, 9000/2.12*1000) {
			t.Errorf("%s: %g, %+v, %g a megawatt", y, *r.Y, r.Cost, *r.PerMegawatt)
		}
	}
}

func TestPricesAreReadAsPeopleTypeThem(t *testing.T) {
	names := catalog.Builtin()
	pricing, err := ParsePricing(" Retail", " B200 = $3.20, vrnvl72=9,")
	if err != nil {
		t.Fatal(err)
	}
	for hardware, want := range map[string]float64{"b200": 3.2, "vr200": 9, "h100": 2, "x900": 0} {
		if price, _ := pricing.PriceOf(names, hardware); price != want {
			t.Errorf("%s costs %g, want %g", hardware, price, want)
		}
	}
	for _, prices := range []string{"3.20", "b200", "b200=3,20", "b200=0", "b200=-1", "b200=NaN", "b200=1e99", "b20=3", "b200=1,B200=9"} {
		pricing, err := ParsePricing("", prices)
		if err == nil {
			err = pricing.check(names, nil)
		}
		if err == nil || !strings.HasPrefix(err.Error(), "prices: ") {
			t.Errorf("%q: %v", prices, err)
		}
	}
}
