# Comments on the pull request of each sweep that ends. Copy it to .github/workflows/ on the default branch.
#
# Repository variables:
#   IXW_SERVER          the warehouse, which should run with --sync
#   IXW_ARCHIVE_URL     an archive for linux_amd64 from "make dist"
#   IXW_ARCHIVE_SHA256  its line of SHA256SUMS, without the file name
#
# A private warehouse also needs the repository secret IXW_READ_TOKEN.
#
# It checks out nothing, so no code from a pull request runs with its token.
name: Review sweep

on:
  workflow_run:
    workflows: [Run Sweep]
    types: [completed]

permissions:
  contents: read
  pull-requests: write

# Two jobs at once could each post the run's first comment.
concurrency: ixw-review-${{ github.event.workflow_run.id }}

jobs:
  review:
    # A fail-fast sweep can end as cancelled with results. Many pushes sweep nothing, and end as a success.
    if: >-
      github.event.workflow_run.event == 'pull_request' &&
      contains(fromJSON('["success", "failure", "cancelled"]'), github.event.workflow_run.conclusion)
    runs-on: ubuntu-latest
    timeout-minutes: 15
    env:
      IXW_SERVER: ${{ vars.IXW_SERVER }}
      IXW_READ_TOKEN: ${{ secrets.IXW_READ_TOKEN }}
      IXW_REPO: ${{ github.repository }}
      RUN: ${{ github.event.workflow_run.id }}
      ATTEMPT: ${{ github.event.workflow_run.run_attempt }}
    steps:
      - name: Install ixw
        env:
          ARCHIVE_URL: ${{ vars.IXW_ARCHIVE_URL }}
          ARCHIVE_SHA256: ${{ vars.IXW_ARCHIVE_SHA256 }}
        run: |
          : "${IXW_SERVER:?set the repository variable IXW_SERVER}"
          curl --fail --silent --show-error --location --retry 3 --output ixw.tar.gz "$ARCHIVE_URL"
          echo "$ARCHIVE_SHA256  ixw.tar.gz" | sha256sum --check
          tar --extract --gzip --strip-components 1 --file ixw.tar.gz

      - name: Wait until the server has this attempt
        run: |
          for _ in $(seq 20); do
            if ./ixw compare "$RUN" --attempt "$ATTEMPT" --json >comparison.json &&
              ! grep --quiet '"gate": "pending"' comparison.json; then
              exit 0
            fi
            sleep 30
          done
          exit 1

      - name: Run the sign-off checks
        run: |
          ./ixw check "$RUN" >checks.txt
          sed 's/^/    /' checks.txt >>"$GITHUB_STEP_SUMMARY"

      - name: Comment, and fail if the gate does
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: ./ixw comment "$RUN" --lang both --gate --skip-empty
