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

  ;; For each set i from `to - 1` down to `from`, with a running over its actions:
  ;;   setValue[i] = sum of policy[a] * value[a];  value[parent[i]] += setValue[i];  value[a] -= setValue[i].
  ;; That leaves each action's regret in `value`.
  (func (export "backward")
    (param $from i32) (param $to i32) (param $firstAction i32) (param $parent i32)
    (param $policy i32) (param $value i32) (param $setValue i32)
    (local $i i32) (local $first i32) (local $end i32) (local $a i32) (local $cell i32) (local $sum f64)
    (local.set $i (local.get $to))
    (local.set $first (i32.load (i32.add (local.get $firstAction) (i32.shl (local.get $i) (i32.const 2)))))
    (loop $set
      (local.set $i (i32.sub (local.get $i) (i32.const 1)))
      (local.set $end (local.get $first))
      (local.set $first (i32.load (i32.add (local.get $firstAction) (i32.shl (local.get $i) (i32.const 2)))))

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

      (local.set $a (local.get $first))
      (loop $action
        (local.set $cell (i32.add (local.get $value) (local.get $a)))
        (f64.store (local.get $cell) (f64.sub (f64.load (local.get $cell)) (local.get $sum)))
        (br_if $action (i32.lt_u (local.tee $a (i32.add (local.get $a) (i32.const 8))) (local.get $end))))
      (br_if $set (i32.gt_u (local.get $i) (local.get $from)))))

  ;; For each set i from `from` to `to - 1`: normalises its weights in `policy`, and sets
  ;; plan[a] = plan[parent[i]] * policy[a]. Returns -1, or the first set whose weights are not finite and non-negative.
  (func (export "forward")
    (param $from i32) (param $to i32) (param $firstAction i32) (param $parent i32) (param $policy i32) (result i32)
    (local $i i32) (local $first i32) (local $end i32) (local $a i32) (local $cell i32)
    (local $sum f64) (local $p f64) (local $reach f64)
    (local.set $i (local.get $from))
    (local.set $end (i32.load (i32.add (local.get $firstAction) (i32.shl (local.get $i) (i32.const 2)))))
    (loop $set
      (local.set $first (local.get $end))
      (local.set $end (i32.load offset=4 (i32.add (local.get $firstAction) (i32.shl (local.get $i) (i32.const 2)))))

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

      (local.set $reach (f64.load (i32.load (i32.add (local.get $parent) (i32.shl (local.get $i) (i32.const 2))))))
      (local.set $a (local.get $first))
      (loop $action
        (local.set $cell (i32.add (local.get $policy) (local.get $a)))
        (f64.store (local.get $cell) (local.tee $p (f64.div (f64.load (local.get $cell)) (local.get $sum))))
        (f64.store (local.get $a) (f64.mul (local.get $reach) (local.get $p)))
        (br_if $action (i32.lt_u (local.tee $a (i32.add (local.get $a) (i32.const 8))) (local.get $end))))
      (br_if $set (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $to))))
    (i32.const -1)))
