export function inputs(overrides) {
  return {
    seatedUsers: overrides.users,
    turnSeconds: 6,
    thinkSeconds: 45,
    turnsPerSession: 20,
    groupSize: 10,
    overload: 0.01,
    visitMinutes: 10,
    idleMinutes: 15,
    hours: 730,
    cpu: 0.5,
    memory: 1,
    cpuPrice: 0.0994,
    memoryPrice: 0.0118,
    quota: 1000,
    ...overrides,
  };
}
