# The built-in catalog. `ixw catalog add` extends it in the database.

# name: the display name, which may select several keys.
# names: other ways to ask for that display name.
# aliases: other prefixes that results use. prefix: the spelling in config keys, where it is not the key.
# checkpoints: values of a result's `model`, which decide when it has no prefix.
models:
  - key: dsr1
    name: DeepSeek-R1-0528
    names: [deepseek-r1]
    checkpoints:
      - deepseek-ai/DeepSeek-R1
      - deepseek-ai/DeepSeek-R1-0528
      - nvidia/DeepSeek-R1-0528-FP4
      - nvidia/DeepSeek-R1-0528-FP4-V2
      - nvidia/DeepSeek-R1-0528-FP4-v2
      - amd/DeepSeek-R1-0528-MXFP4
      - amd/DeepSeek-R1-0528-MXFP4-Preview
      - /models/DeepSeek-R1
      - /models/DeepSeek-R1-0528-MXFP4-Preview
      - /mnt/lustre01/models/deepseek-r1-0528-fp4-v2
      - DeepSeek-R1-0528
      - deepseek-r1-0528
      - deepseek-r1-0528-fp4-v2
      - deepseek-r1-0528-nvfp4-v2
      - dsr1-fp8
      - dsr1-0528-fp8
      - dsr1-0528-nvfp4-v2
  - key: dsv4
    name: DeepSeek-V4-Pro
    names: [DeepSeek-V4-Pro-0813, deepseek-v4]
    aliases: [dsv4pro]
    checkpoints:
      - deepseek-ai/DeepSeek-V4-Pro
  - key: dsv41flash
    name: DeepSeek-V4.1-Flash
    names: [deepseek-v41-flash]
    checkpoints:
      - deepseek-ai/DeepSeek-V4.1-Flash
  - key: glm5
    name: GLM-5
    names: [GLM-5.1, glm-5-1]
    checkpoints:
      - zai-org/GLM-5-FP8
  - key: glm5.1
    name: GLM-5
    checkpoints:
      - amd/GLM-5.1-MXFP4
  - key: glm5.2
    name: GLM-5.2
    names: [GLM-5.3, glm-5-3, glm-5-2]
    checkpoints:
      - zai-org/GLM-5.2-FP8
  - key: glm5.3
    name: GLM-5.2
    checkpoints:
      - zai-org/GLM-5.3
  - key: glm5.3flash
    name: GLM-5.3-Flash
    names: [glm-5-3-flash]
    checkpoints:
      - zai-org/GLM-5.3-Flash
      - nvidia/GLM-5.3-Flash-NVFP4
  - key: gptoss120b
    name: gpt-oss-120b
    names: [gptoss-120b, gptoss]
    aliases: [gptoss]
    prefix: gptoss
    checkpoints:
      - openai/gpt-oss-120b
      - /mnt/lustre01/models/gpt-oss-120b
  - key: kimik2.5
    name: Kimi-K2.5
    names: [Kimi-K2.6, Kimi-K2.7-Code, kimi-k26, kimi-k25]
    checkpoints:
      - moonshotai/Kimi-K2.5
  - key: kimik2.6
    name: Kimi-K2.5
    checkpoints:
      - moonshotai/Kimi-K2.6
  - key: kimik2.7-code
    name: Kimi-K2.5
    aliases: [kimik2.7]
    prefix: kimik2.7
    checkpoints:
      - moonshotai/Kimi-K2.7-Code
      - amd/Kimi-K2.7-Code-MXFP4
  - key: kimik3
    name: Kimi-K3
    names: [kimi-k3]
    checkpoints:
      - moonshotai/Kimi-K3
  - key: kimik3.1
    name: Kimi-K3.1-Pro
    names: [Kimi-K3.1, kimi-k31-pro]
    checkpoints:
      - moonshotai/Kimi-K3.1-Pro
  - key: llama70b
    name: Llama-3.3-70B-Instruct-FP8
    names: [Llama-3.3-70B-Instruct, llama-3-3-70b, llama]
    aliases: [70b]
    prefix: 70b
    checkpoints:
      - nvidia/Llama-3.3-70B-Instruct-FP8
      - nvidia/Llama-3.3-70B-Instruct-FP4
      - amd/Llama-3.3-70B-Instruct-FP8-KV
      - amd/Llama-3.3-70B-Instruct-MXFP4-Preview
  - key: minimaxm2.5
    name: MiniMax-M2.5
    names: [MiniMax-M2.7, minimax-m27, minimax-m25]
    checkpoints:
      - MiniMaxAI/MiniMax-M2.5
  - key: minimaxm2.7
    name: MiniMax-M2.5
  - key: minimaxm3
    name: MiniMax-M3
    names: [minimax-m3]
    checkpoints:
      - MiniMaxAI/MiniMax-M3
  - key: minimaxm31flash
    name: MiniMax-M3.1-Flash
    names: [minimax-m31-flash]
    checkpoints:
      - MiniMaxAI/MiniMax-M3.1-Flash
  - key: musespark
    name: Muse-Spark-Open
    names: [muse-spark-open]
    checkpoints:
      - meta-models/Muse-Spark-Open-816B-A42B-NVFP4
      - amd/Muse-Spark-Open-816B-A42B-Quark-MXFP4
  - key: qwen3.5
    name: Qwen-3.5-397B-A17B
    names: [Qwen3.5-397B-A17B, qwen-3-5]
    checkpoints:
      - Qwen/Qwen3.5-397B-A17B
      - Qwen/Qwen3.5-397B-A17B-FP8
  - key: qwen3.827b
    name: Qwen3.8-27B
    names: [qwen-3-8-27b]
    checkpoints:
      - Qwen/Qwen3.8-27B
  - key: qwen3.827beager
    name: Qwen3.8-27B-Eager
    names: [qwen-3-8-27b-eager]
  - key: qwen3.8next
    name: Qwen3.8-Flash-Next
    names: [qwen-3-8-flash-next]
    checkpoints:
      - Qwen/Qwen3.8-Flash-Next-FP8
      - RadixArk/Qwen3.8-Flash-Next-NVFP4

# Power and prices are per chip. Prices are the InferenceX dashboard's estimates of late 2026, in US dollars an hour.
hardware:
  - {key: h100, name: H100, vendor: NVIDIA, architecture: Hopper, tdp_w: 700, all_in_kw: 1.37, hyperscaler: 1.17, retail: 2.00}
  - {key: h200, name: H200, vendor: NVIDIA, architecture: Hopper, tdp_w: 700, all_in_kw: 1.37, hyperscaler: 1.22, retail: 2.90}
  - {key: b200, name: B200, vendor: NVIDIA, architecture: Blackwell, tdp_w: 1000, all_in_kw: 1.71, hyperscaler: 1.73, retail: 3.70}
  - {key: b300, name: B300, vendor: NVIDIA, architecture: Blackwell, tdp_w: 1100, all_in_kw: 1.90, hyperscaler: 2.26, retail: 4.25}
  - {key: gb200, name: GB200 NVL72, vendor: NVIDIA, architecture: Blackwell, tdp_w: 1200, all_in_kw: 1.87, hyperscaler: 1.86, retail: 4.00}
  - {key: gb300, name: GB300 NVL72, vendor: NVIDIA, architecture: Blackwell, tdp_w: 1400, all_in_kw: 2.12, hyperscaler: 2.31, retail: 5.00}
  - {key: rtx6000pro, name: RTX PRO 6000, vendor: NVIDIA, architecture: Blackwell, tdp_w: 600, all_in_kw: 0.975, hyperscaler: 0.68, retail: 0.52}
  - {key: vr200, name: Vera Rubin NVL72, vendor: NVIDIA, aliases: [vrnvl72], architecture: Vera Rubin, tdp_w: 1800, all_in_kw: 3.30, hyperscaler: 3.61, retail: 8.50}
  - {key: mi300x, name: MI300X, vendor: AMD, architecture: CDNA 3, tdp_w: 750, all_in_kw: 1.39, hyperscaler: 0.95, retail: 1.30}
  - {key: mi325x, name: MI325X, vendor: AMD, architecture: CDNA 3, tdp_w: 1000, all_in_kw: 1.69, hyperscaler: 1.10, retail: 1.60}
  - {key: mi355x, name: MI355X, vendor: AMD, architecture: CDNA 4, tdp_w: 1400, all_in_kw: 2.09, hyperscaler: 1.50, retail: 2.90}
  - {key: tpuv7, name: TPU7x, vendor: Google, architecture: Ironwood, tdp_w: 980, all_in_kw: 1.207, hyperscaler: 1.21, retail: 2.00}
  - {key: jalapeno, name: Jalapeño, vendor: OpenAI, architecture: Jalapeño, tdp_w: 700, all_in_kw: 1.125, hyperscaler: 1.27, retail: 1.27}

# Any other framework or precision is stored as it is, with a warning.
frameworks: [vllm, sglang, trt, atom, tilert, dynamo-vllm, dynamo-sglang, dynamo-trt, mori-sglang, mooncake-atom, llmd-vllm,
  vllm-disagg, infera-sglang, tokenspeed, teacup, coreweave-vera-rubin, rubin-july]

# disagg: the alias means disaggregated serving, and is the spelling in config keys.
framework_aliases:
  - {alias: dynamo-trtllm, key: dynamo-trt}
  - {alias: sglang-disagg, key: mori-sglang, disagg: true}
  - {alias: atom-disagg, key: mooncake-atom, disagg: true}
  - {alias: trtllm, key: trt}

precisions: {fp4: fp4, nvfp4: fp4, mxfp4: fp4, fp8: fp8, bf16: bf16, int4: int4}

# The producer's lowest accepted eval scores of 22 August 2026. Official runs update them.
thresholds:
  default: {gsm8k: 0.90, gpqa_diamond_cot_n_shot: 0.30, swebench_lite: 0.50}
  models:
    dsr1: {gsm8k: 0.91}
    dsv4: {gsm8k: 0.91}
    glm5: {gsm8k: 0.94}
    glm5.1: {gsm8k: 0.93}
    gptoss120b: {gsm8k: 0.91}
    kimik2.5: {gsm8k: 0.90}
    minimaxm2.5: {gsm8k: 0.92}
    qwen3.5: {gsm8k: 0.94}

# The questions of each task, by which a partial eval is known where its file does not say.
questions: {gsm8k: 1319, gpqa_diamond_cot_n_shot: 198, swebench_lite: 300}
