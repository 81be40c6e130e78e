import assert from "node:assert/strict";
import { learntFrom, NEW_CHANNEL } from "../../src/core/capacity/channel";
import { type Account, EMPTY_METER } from "../../src/core/capacity/meter";
import { billingOf } from "../../src/sessions/billing";
import { parseEvent } from "../../src/sessions/runners/claude/events";
import { UsageReader } from "../../src/sessions/runners/claude/usage";

const bare = { status: "allowed", isUsingOverage: false };
const plan = {
  ...bare,
  rateLimitType: "five_hour",
  resetsAt: 9,
  unifiedWindows: { five_hour: { utilization: 0.2, resetsAt: 9 } },
};
const perToken = { ...bare, rateLimitType: "overage", resetsAt: 9, overageInUse: true };

function accountAfter(...infos: unknown[]) {
  const reader = new UsageReader("opus");
  const meter = { ...EMPTY_METER };
  for (const info of infos) {
    const event = parseEvent(JSON.stringify({ type: "rate_limit_event", rate_limit_info: info }));
    Object.assign(meter, reader.read(event, meter, 0));
  }
  return meter.account;
}

describe("which account a sign-in is", () => {
  it("is a subscription once it shows a subscription's window", () => {
    const shown = [plan, { ...plan, unifiedWindows: undefined }, { ...plan, status: "rejected" }];
    for (const info of shown) assert.equal(accountAfter(info), "subscription");
  });

  it("is metered on any signal that we do not know, even after a window", () => {
    for (const info of [
      bare,
      { ...bare, unifiedWindows: { monthly: { utilization: 0, resetsAt: 9 } } },
      { ...plan, status: "grace" },
      { ...plan, rateLimitType: "monthly" },
      { ...plan, rateLimitType: "seven_day_overage_included" },
      { ...plan, isUsingOverage: undefined },
      { ...plan, isUsingOverage: "yes" },
      { ...plan, resetsAt: "soon" },
      null,
      undefined,
    ]) {
      const accounts = [accountAfter(info), accountAfter(plan, info), accountAfter(info, plan)];
      assert.deepEqual(accounts, ["metered", "metered", "metered"], JSON.stringify(info));
    }
  });

  it("tells paying for every token from a subscription's overage", () => {
    assert.equal(accountAfter(perToken), "perToken");
    assert.equal(accountAfter(plan, perToken, bare), "perToken");
    assert.equal(accountAfter({ ...plan, overageInUse: true }, plan), "overage");
    assert.equal(accountAfter({ status: "rejected", isUsingOverage: true }), "overage");
  });

  it("believes the latest session, and the operator's word until a reply says that it is paid for", () => {
    const signIn = { runner: "claude" as const, keyStored: false, env: {}, passEnv: [] };
    const after = (billing, ...seen: Account[]) =>
      billingOf({ ...signIn, billing }, Object.assign({}, NEW_CHANNEL, ...seen.map(learntFrom)));
    assert.equal(after(undefined), "metered");
    assert.equal(after(undefined, "subscription", "metered"), "metered");
    assert.equal(after(undefined, "perToken", "subscription"), "subscription");
    assert.equal(after("subscription", "metered"), "subscription");
    assert.equal(after("free", "perToken", "metered"), "metered");
  });
});
