package domain

import "testing"

func TestAJobsNameTellsItsMachine(t *testing.T) {
	for _, c := range []struct {
		job, label string
		want       Machine
	}{
		{"q_8k1k_fp8_sglang_tp8_spec-mtp_conc4_h100-cw_01", "h100", Machine{Cluster: "h100-cw", Node: "h100-cw_01"}},
		{"q_tp4_conc16_kvnone_fp4_conc16_b200-dgxc-slurm_7_recipe-0123456789abcdef", "b200", Machine{Cluster: "b200-dgxc", Node: "b200-dgxc-slurm_7"}},
		{"q_spec-none_conc4x8x16_gb200-nv_2", "cluster:gb200-other", Machine{Cluster: "gb200-other", Node: "gb200-nv_2"}},
		{"q_spec-none_conc1_mia1-p02-g17", "mi355x", Machine{Node: "mia1-p02-g17"}},
		{"dsr1_1k1k_fp8_dynamo-sglang_mtp-off_gb200-nv_0", "gb200", Machine{Cluster: "gb200-nv", Node: "gb200-nv_0"}},
		{"q_tp4_conc16_kvnone_fp4_vllm_tp4-dcp1_0123456789abcdef", "h100", Machine{}},
		{"results_bmk", "b200-nb_1", Machine{Cluster: "b200-nb", Node: "b200-nb_1"}},
		{"results_bmk", "cluster:h100-dgxc", Machine{Cluster: "h100-dgxc"}},
		{"results_bmk", "b200-trt", Machine{}},
	} {
		if got := MachineOf(c.job, c.label); got != c.want {
			t.Errorf("%s on %s: got %+v, want %+v", c.job, c.label, got, c.want)
		}
	}
}
