;; The passes of one CFR update that do not depend on the rule. They are WebAssembly because a fresh sandbox context
;; would spend longer warming up the same loops in JavaScript than running them. kernel.ts lays out the memory.
;;
;; Parameters named for an array hold its byte address. The plan (the probability that each sequence is played by its
;; own player) is at address 0. `firstAction` and `parent` hold byte offsets: 8 times an action's number.
;; Every loop runs at least once, so callers pass no empty range.
(module
  (import "kernel" "memory" (memory 1))

  ;; For each row k: product[k] = weight[k] * plan[other[k]].
  (func (export "multiply") (param $product i32) (param $weight i32) (param $other i32) (param $rows i32)
    (loop $row
      (f64.store (local.get $product)
        (f64.mul
          (f64.load (local.get $weight))
          (f64.load (i32.shl (i32.load (local.get $other)) (i32.const 3)))))
      (local.set $product (i32.add (local.get $product) (i32.const 8)))
      (local.set $weight (i32.add (local.get $weight) (i32.const 8)))
      (local.set $other (i32.add (local.get $other) (i32.const 4)))
      (br_if $row (local.tee $rows (i32.sub (local.get $rows) (i32.const 1))))))

  ;; For each row k: value[own[k]] += weight[k] * plan[other[k]].
  (func (export "collect") (param $value i32) (param $own i32) (param $weight i32) (param $other i32) (param $rows i32)
    (local $cell i32)
    (loop $row
      (local.set $cell (i32.add (local.get $value) (i32.shl (i32.load (local.get $own)) (i32.const 3))))
      (f64.store (local.get $cell)
        (f64.add
          (f64.load (local.get $cell))
          (f64.mul
            (f64.load (local.get $weight))
            (f64.load (i32.shl (i32.load (local.get $other)) (i32.const 3))))))
      (local.set $own (i32.add (local.get $own) (i32.const 4)))
      (local.set $weight (i32.add (local.get $weight) (i32.const 8)))
      (local.set $other (i32.add (local.get $other) (i32.const 4)))
      (br_if $row (local.tee $rows (i32.sub (local.get $rows) (i32.const 1))))))

  ;; For each row k: value[own[k]] += weight[k] * plan[first[k]] * plan[second[k]].
  (func (export "collectTwo")
    (param $value i32) (param $own i32) (param $weight i32) (param $first i32) (param $second i32) (param $rows i32)
    (local $cell i32)
    (loop $row
      (local.set $cell (i32.add (local.get $value) (i32.shl (i32.load (local.get $own)) (i32.const 3))))
      (f64.store (local.get $cell)
        (f64.add
          (f64.load (local.get $cell))
          (f64.mul
            (f64.mul (f64.load (local.get $weight)) (f64.load (i32.shl (i32.load (local.get $first)) (i32.const 3))))
            (f64.load (i32.shl (i32.load (local.get $second)) (i32.const 3))))))
      (local.set $own (i32.add (local.get $own) (i32.const 4)))
      (local.set $weight (i32.add (local.get $weight) (i32.const 8)))
      (local.set $first (i32.add (local.get $first) (i32.const 4)))
      (local.set $second (i32.add (local.get $second) (i32.const 4)))
      (br_if $row (local.tee $rows (i32.sub (local.get $rows) (i32.const 1))))))

  ;; Does the work of `collect` for the tiles from `tile` up to `end`, eight sequences at a time. game.ts has their layout.
  (func (export "collectTiles")
    (param $value i32) (param $tile i32) (param $end i32) (param $weights i32) (param $others i32)
    (local $at i32) (local $weight i32) (local $columns i32) (local $left i32) (local $p v128)
    (local $a v128) (local $b v128) (local $c v128) (local $d v128)
    (local $sumA v128) (local $sumB v128) (local $sumC v128) (local $sumD v128)
    (loop $next
      (local.set $weight (i32.add (local.get $weights) (i32.load (local.get $tile))))
      (local.set $columns (i32.load offset=4 (local.get $tile)))
      (local.set $at (i32.add (local.get $tile) (i32.const 40)))
      (local.set $sumA (local.tee $sumB (local.tee $sumC (local.tee $sumD (v128.const f64x2 0 0)))))
      (loop $column
        (local.set $a (v128.load (local.get $weight)))
        (local.set $b (v128.load offset=16 (local.get $weight)))
        (local.set $c (v128.load offset=32 (local.get $weight)))
        (local.set $d (v128.load offset=48 (local.get $weight)))
        (local.set $left (local.get $others))
        (loop $other
          (local.set $p (v128.load64_splat (i32.load (local.get $at))))
          (local.set $a (f64x2.mul (local.get $a) (local.get $p)))
          (local.set $b (f64x2.mul (local.get $b) (local.get $p)))
          (local.set $c (f64x2.mul (local.get $c) (local.get $p)))
          (local.set $d (f64x2.mul (local.get $d) (local.get $p)))
          (local.set $at (i32.add (local.get $at) (i32.const 4)))
          (br_if $other (local.tee $left (i32.sub (local.get $left) (i32.const 1)))))
        (local.set $sumA (f64x2.add (local.get $sumA) (local.get $a)))
        (local.set $sumB (f64x2.add (local.get $sumB) (local.get $b)))
        (local.set $sumC (f64x2.add (local.get $sumC) (local.get $c)))
        (local.set $sumD (f64x2.add (local.get $sumD) (local.get $d)))
        (local.set $weight (i32.add (local.get $weight) (i32.const 64)))
        (br_if $column (local.tee $columns (i32.sub (local.get $columns) (i32.const 1)))))
      (f64.store (i32.add (local.get $value) (i32.load offset=8 (local.get $tile))) (f64x2.extract_lane 0 (local.get $sumA)))
      (f64.store (i32.add (local.get $value) (i32.load offset=12 (local.get $tile))) (f64x2.extract_lane 1 (local.get $sumA)))
      (f64.store (i32.add (local.get $value) (i32.load offset=16 (local.get $tile))) (f64x2.extract_lane 0 (local.get $sumB)))
      (f64.store (i32.add (local.get $value) (i32.load offset=20 (local.get $tile))) (f64x2.extract_lane 1 (local.get $sumB)))
      (f64.store (i32.add (local.get $value) (i32.load offset=24 (local.get $tile))) (f64x2.extract_lane 0 (local.get $sumC)))
      (f64.store (i32.add (local.get $value) (i32.load offset=28 (local.get $tile))) (f64x2.extract_lane 1 (local.get $sumC)))
      (f64.store (i32.add (local.get $value) (i32.load offset=32 (local.get $tile))) (f64x2.extract_lane 0 (local.get $sumD)))
      (f64.store (i32.add (local.get $value) (i32.load offset=36 (local.get $tile))) (f64x2.extract_lane 1 (local.get $sumD)))
      (br_if $next (i32.lt_u (local.tee $tile (local.get $at)) (local.get $end)))))

  ;; For each set i from `to - 1` down to `from`, with a running over its actions:
  ;;   setValue[i] = sum of policy[a] * value[a];  value[parent[i]] += setValue[i];  value[a] -= setValue[i].
  ;; That leaves each action's regret in `value`. A regret within rounding error of zero becomes zero, or else it
  ;; would make regret matching choose among actions that are equally good.
  (func (export "backward")
    (param $from i32) (param $to i32) (param $firstAction i32) (param $parent i32)
    (param $policy i32) (param $value i32) (param $setValue i32)
    (local $i i32) (local $first i32) (local $end i32) (local $a i32) (local $cell i32)
    (local $sum f64) (local $regret f64) (local $noise f64) (local $two v128) (local $sums v128)
    (local.set $i (local.get $to))
    (local.set $first (i32.load (i32.add (local.get $firstAction) (i32.shl (local.get $i) (i32.const 2)))))
    (loop $set
      (local.set $i (i32.sub (local.get $i) (i32.const 1)))
      (local.set $end (local.get $first))
      (local.set $first (i32.load (i32.add (local.get $firstAction) (i32.shl (local.get $i) (i32.const 2)))))

      ;; A forced move passes its value up, and has no regret.
      (if (i32.eq (local.get $end) (i32.add (local.get $first) (i32.const 8)))
        (then
          (local.set $sum (f64.load (local.tee $cell (i32.add (local.get $value) (local.get $first)))))
          (f64.store (local.get $cell) (f64.const 0))
          (f64.store (i32.add (local.get $setValue) (i32.shl (local.get $i) (i32.const 3))) (local.get $sum))
          (local.set $cell
            (i32.add (local.get $value) (i32.load (i32.add (local.get $parent) (i32.shl (local.get $i) (i32.const 2))))))
          (f64.store (local.get $cell) (f64.add (f64.load (local.get $cell)) (local.get $sum)))
          (br_if $set (i32.gt_u (local.get $i) (local.get $from)))
          (return)))

      ;; Two actions fill a vector, and need no loop.
      (if (i32.eq (local.get $end) (i32.add (local.get $first) (i32.const 16)))
        (then
          (local.set $two (v128.load (local.tee $a (i32.add (local.get $value) (local.get $first)))))
          (local.set $sums (f64x2.mul (v128.load (i32.add (local.get $policy) (local.get $first))) (local.get $two)))
          (local.set $sum
            (f64.add (f64.add (f64.const 0) (f64x2.extract_lane 0 (local.get $sums))) (f64x2.extract_lane 1 (local.get $sums))))
          (f64.store (i32.add (local.get $setValue) (i32.shl (local.get $i) (i32.const 3))) (local.get $sum))
          (local.set $cell
            (i32.add (local.get $value) (i32.load (i32.add (local.get $parent) (i32.shl (local.get $i) (i32.const 2))))))
          (f64.store (local.get $cell) (f64.add (f64.load (local.get $cell)) (local.get $sum)))
          (local.set $two (f64x2.sub (local.get $two) (f64x2.splat (local.get $sum))))
          (v128.store (local.get $a)
            (v128.andnot
              (local.get $two)
              (f64x2.le (f64x2.abs (local.get $two)) (f64x2.splat (f64.mul (f64.abs (local.get $sum)) (f64.const 1e-15))))))
          (br_if $set (i32.gt_u (local.get $i) (local.get $from)))
          (return)))

      (local.set $sum (f64.const 0))
      (local.set $a (local.get $first))
      (loop $action
        (local.set $sum
          (f64.add
            (local.get $sum)
            (f64.mul
              (f64.load (i32.add (local.get $policy) (local.get $a)))
              (f64.load (i32.add (local.get $value) (local.get $a))))))
        (br_if $action (i32.lt_u (local.tee $a (i32.add (local.get $a) (i32.const 8))) (local.get $end))))

      (f64.store (i32.add (local.get $setValue) (i32.shl (local.get $i) (i32.const 3))) (local.get $sum))
      (local.set $cell
        (i32.add (local.get $value) (i32.load (i32.add (local.get $parent) (i32.shl (local.get $i) (i32.const 2))))))
      (f64.store (local.get $cell) (f64.add (f64.load (local.get $cell)) (local.get $sum)))

      (local.set $noise (f64.mul (f64.abs (local.get $sum)) (f64.const 1e-15)))
      (local.set $a (local.get $first))
      (loop $action
        (local.set $cell (i32.add (local.get $value) (local.get $a)))
        (local.set $regret (f64.sub (f64.load (local.get $cell)) (local.get $sum)))
        (i64.store (local.get $cell)
          (select
            (i64.const 0)
            (i64.reinterpret_f64 (local.get $regret))
            (f64.le (f64.abs (local.get $regret)) (local.get $noise))))
        (br_if $action (i32.lt_u (local.tee $a (i32.add (local.get $a) (i32.const 8))) (local.get $end))))
      (br_if $set (i32.gt_u (local.get $i) (local.get $from)))))

  ;; For each set i from `from` to `to - 1`: normalises its weights in `policy`, and sets
  ;; plan[a] = plan[parent[i]] * policy[a]. Returns -1, or the first set whose weights are not finite and non-negative.
  (func (export "forward")
    (param $from i32) (param $to i32) (param $firstAction i32) (param $parent i32) (param $policy i32) (result i32)
    (local $i i32) (local $first i32) (local $end i32) (local $a i32) (local $cell i32)
    (local $sum f64) (local $p f64) (local $q f64) (local $reach f64) (local $two v128)
    (local.set $i (local.get $from))
    (local.set $end (i32.load (i32.add (local.get $firstAction) (i32.shl (local.get $i) (i32.const 2)))))
    (loop $set
      (local.set $first (local.get $end))
      (local.set $end (i32.load offset=4 (i32.add (local.get $firstAction) (i32.shl (local.get $i) (i32.const 2)))))
      (local.set $reach (f64.load (i32.load (i32.add (local.get $parent) (i32.shl (local.get $i) (i32.const 2))))))

      ;; A forced move is played whatever its weight, once that is seen to be valid.
      (if (i32.eq (local.get $end) (i32.add (local.get $first) (i32.const 8)))
        (then
          (local.set $p (f64.load (local.tee $cell (i32.add (local.get $policy) (local.get $first)))))
          (if (f64.lt (local.get $p) (f64.const 0)) (then (return (local.get $i))))
          (if (i32.eqz (f64.lt (local.get $p) (f64.const inf))) (then (return (local.get $i))))
          (f64.store (local.get $cell) (f64.const 1))
          (f64.store (local.get $first) (local.get $reach))
          (br_if $set (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $to)))
          (return (i32.const -1))))

      ;; Two actions share one division. Weights that are bad, or both zero, are left to the loops.
      (block $loops
        (br_if $loops (i32.ne (local.get $end) (i32.add (local.get $first) (i32.const 16))))
        (local.set $p (f64.load (local.tee $cell (i32.add (local.get $policy) (local.get $first)))))
        (local.set $q (f64.load offset=8 (local.get $cell)))
        (local.set $sum (f64.add (local.get $p) (local.get $q)))
        (br_if $loops (f64.lt (local.get $p) (f64.const 0)))
        (br_if $loops (f64.lt (local.get $q) (f64.const 0)))
        (br_if $loops (f64.le (local.get $sum) (f64.const 0)))
        (br_if $loops (i32.eqz (f64.lt (local.get $sum) (f64.const inf))))
        (v128.store (local.get $cell) (local.tee $two (f64x2.div (v128.load (local.get $cell)) (f64x2.splat (local.get $sum)))))
        (v128.store (local.get $first) (f64x2.mul (f64x2.splat (local.get $reach)) (local.get $two)))
        (br_if $set (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $to)))
        (return (i32.const -1)))

      (local.set $sum (f64.const 0))
      (local.set $a (local.get $first))
      (loop $action
        (local.set $p (f64.load (i32.add (local.get $policy) (local.get $a))))
        (if (f64.lt (local.get $p) (f64.const 0)) (then (return (local.get $i))))
        (local.set $sum (f64.add (local.get $sum) (local.get $p)))
        (br_if $action (i32.lt_u (local.tee $a (i32.add (local.get $a) (i32.const 8))) (local.get $end))))
      (if (i32.eqz (f64.lt (local.get $sum) (f64.const inf))) (then (return (local.get $i))))

      ;; Weights that are all zero count as all one.
      (if (f64.eq (local.get $sum) (f64.const 0))
        (then
          (local.set $a (local.get $first))
          (loop $action
            (f64.store (i32.add (local.get $policy) (local.get $a)) (f64.const 1))
            (local.set $sum (f64.add (local.get $sum) (f64.const 1)))
            (br_if $action (i32.lt_u (local.tee $a (i32.add (local.get $a) (i32.const 8))) (local.get $end))))))

      (local.set $a (local.get $first))
      (loop $action
        (local.set $cell (i32.add (local.get $policy) (local.get $a)))
        (f64.store (local.get $cell) (local.tee $p (f64.div (f64.load (local.get $cell)) (local.get $sum))))
        (f64.store (local.get $a) (f64.mul (local.get $reach) (local.get $p)))
        (br_if $action (i32.lt_u (local.tee $a (i32.add (local.get $a) (i32.const 8))) (local.get $end))))
      (br_if $set (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $to))))
    (i32.const -1))

  ;; The state of `walk`: its place in the two streams of the tree, and its other arguments.
  (global $tree (mut i32) (i32.const 0))
  (global $numbers (mut i32) (i32.const 0))
  (global $player (mut i32) (i32.const 0))
  (global $players (mut i32) (i32.const 0))
  (global $firstAction (mut i32) (i32.const 0))
  (global $policy (mut i32) (i32.const 0))
  (global $value (mut i32) (i32.const 0))
  (global $childValue (mut i32) (i32.const 0))
  (global $reach (mut i32) (i32.const 0))

  ;; Adds the player's regrets to `value` history by history. `reach` holds a 1 for each player, and one for chance.
  (func (export "walk") (param i32 i32 i32 i32 i32 i32 i32 i32 i32)
    (global.set $tree (local.get 0))
    (global.set $numbers (local.get 1))
    (global.set $player (local.get 2))
    (global.set $players (local.get 3))
    (global.set $firstAction (local.get 4))
    (global.set $policy (local.get 5))
    (global.set $value (local.get 6))
    (global.set $childValue (local.get 7))
    (global.set $reach (local.get 8))
    (drop (call $visit)))

  ;; Reads the next subtree, and returns its value to the player.
  (func $visit (result f64)
    (local $node i32) (local $sum f64) (local $p f64)
    (local.set $node (i32.load (global.get $tree)))
    (global.set $tree (i32.add (global.get $tree) (i32.const 4)))
    (if (i32.ge_s (local.get $node) (i32.const 0))
      (then
        (return
          (call $decide
            (i32.div_u (local.get $node) (global.get $players))
            (i32.rem_u (local.get $node) (global.get $players))))))
    (if (i32.eq (local.get $node) (i32.const -1))
      (then
        (local.set $sum (f64.load (i32.add (global.get $numbers) (i32.shl (global.get $player) (i32.const 3)))))
        (global.set $numbers (i32.add (global.get $numbers) (i32.shl (global.get $players) (i32.const 3))))
        (return (local.get $sum))))
    (loop $outcome
      (local.set $p (f64.load (global.get $numbers)))
      (global.set $numbers (i32.add (global.get $numbers) (i32.const 8)))
      (local.set $sum
        (f64.add (local.get $sum) (f64.mul (local.get $p) (call $follow (global.get $players) (local.get $p)))))
      (br_if $outcome (i32.lt_s (local.tee $node (i32.add (local.get $node) (i32.const 1))) (i32.const -1))))
    (local.get $sum))

  ;; Visits the next subtree, which the mover enters with probability p.
  (func $follow (param $mover i32) (param $p f64) (result f64)
    (local $cell i32) (local $before f64)
    (local.set $cell (i32.add (global.get $reach) (i32.shl (local.get $mover) (i32.const 3))))
    (local.set $before (f64.load (local.get $cell)))
    (if (i32.ne (local.get $mover) (global.get $player))
      (then (f64.store (local.get $cell) (f64.mul (local.get $before) (local.get $p)))))
    (call $visit)
    (f64.store (local.get $cell) (local.get $before)))

  ;; Visits a decision's subtrees. At the player's own: value[a] += (product of reach) * (childValue[a] - their mean).
  (func $decide (param $set i32) (param $mover i32) (result f64)
    (local $first i32) (local $end i32) (local $a i32) (local $cell i32)
    (local $sum f64) (local $p f64) (local $child f64)
    (local.set $cell (i32.add (global.get $firstAction) (i32.shl (local.get $set) (i32.const 2))))
    (local.set $a (local.tee $first (i32.load (local.get $cell))))
    (local.set $end (i32.load offset=4 (local.get $cell)))
    (loop $action
      (local.set $p (f64.load (i32.add (global.get $policy) (local.get $a))))
      (local.set $child (call $follow (local.get $mover) (local.get $p)))
      (f64.store (i32.add (global.get $childValue) (local.get $a)) (local.get $child))
      (local.set $sum (f64.add (local.get $sum) (f64.mul (local.get $p) (local.get $child))))
      (br_if $action (i32.lt_u (local.tee $a (i32.add (local.get $a) (i32.const 8))) (local.get $end))))
    (if (i32.ne (local.get $mover) (global.get $player)) (then (return (local.get $sum))))

    (local.set $p (f64.const 1))
    (local.set $a (i32.const 0))
    (loop $factor
      (local.set $p
        (f64.mul (local.get $p) (f64.load (i32.add (global.get $reach) (i32.shl (local.get $a) (i32.const 3))))))
      (br_if $factor (i32.le_u (local.tee $a (i32.add (local.get $a) (i32.const 1))) (global.get $players))))
    (local.set $a (local.get $first))
    (loop $action
      (local.set $child (f64.load (i32.add (global.get $childValue) (local.get $a))))
      (local.set $cell (i32.add (global.get $value) (local.get $a)))
      (f64.store (local.get $cell)
        (f64.add (f64.load (local.get $cell)) (f64.mul (local.get $p) (f64.sub (local.get $child) (local.get $sum)))))
      (br_if $action (i32.lt_u (local.tee $a (i32.add (local.get $a) (i32.const 8))) (local.get $end))))
    (local.get $sum)))
