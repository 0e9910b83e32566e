// Node DIRECTORY NAME PORT SCRIPT: a host of the campaign under clustered Quartz, with the job "plain".

import java.nio.file.*;
import java.util.*;
import org.quartz.*;
import org.quartz.impl.StdSchedulerFactory;
import org.quartz.listeners.TriggerListenerSupport;

public class Node {
    static Path log;
    static String name, script;

    static void note(String event, long slot) {
        try {
            Files.writeString(log, event + " plain " + slot + " " + name + " 0 0\n", StandardOpenOption.APPEND);
        } catch (java.io.IOException error) {
            throw new RuntimeException(error);
        }
    }

    static long slotOf(JobExecutionContext context) {
        return context.getScheduledFireTime().getTime() / 1000;
    }

    public static class Plain implements Job {
        public void execute(JobExecutionContext context) throws JobExecutionException {
            var command = new ProcessBuilder(script, log.toString(), "plain", "" + slotOf(context), name, "0", "0.3");
            command.environment().remove("LD_PRELOAD");
            try {
                command.start().waitFor();
            } catch (Exception error) {
                throw new JobExecutionException(error);
            }
        }
    }

    // Quartz keeps no history, so what its listeners hear counts as its record.
    static class Recorder extends TriggerListenerSupport {
        public String getName() {
            return "recorder";
        }

        public void triggerFired(Trigger trigger, JobExecutionContext context) {
            note("won", slotOf(context));
        }

        public void triggerMisfired(Trigger trigger) {
            note("skip", trigger.getNextFireTime().getTime() / 1000);
        }
    }

    public static void main(String[] arguments) throws Exception {
        log = Path.of(arguments[0], "log");
        name = arguments[1];
        script = arguments[3];
        // The campaign starts it again.
        Thread.currentThread().setUncaughtExceptionHandler((thread, error) -> Runtime.getRuntime().halt(1));

        // The waits are shortened, as crontimer's lease is. A node that comes back under its name recovers at once.
        var settings = new Properties();
        settings.load(new java.io.StringReader("""
            scheduler.instanceId = %s
            scheduler.idleWaitTime = 1000
            scheduler.dbFailureRetryInterval = 500
            threadPool.threadCount = 10
            jobStore.class = org.quartz.impl.jdbcjobstore.JobStoreTX
            jobStore.driverDelegateClass = org.quartz.impl.jdbcjobstore.PostgreSQLDelegate
            jobStore.isClustered = true
            jobStore.clusterCheckinInterval = 1000
            jobStore.acquireTriggersWithinLock = true
            jobStore.dataSource = ops
            dataSource.ops.driver = org.postgresql.Driver
            dataSource.ops.URL = jdbc:postgresql://127.0.0.1:%s/ops?prepareThreshold=0&socketTimeout=5
            dataSource.ops.user = cron
            dataSource.ops.maxConnections = 4
            dataSource.ops.provider = hikaricp
            dataSource.ops.connectionTimeout = 1000
            """.formatted(name, arguments[2]).replaceAll("(?m)^(?=.)", "org.quartz.")));

        Scheduler scheduler = new StdSchedulerFactory(settings).getScheduler();
        scheduler.getListenerManager().addTriggerListener(new Recorder());
        JobDetail job = JobBuilder.newJob(Plain.class).withIdentity("plain").build();
        // A late slot still runs, as under a long CRON_DEADLINE.
        var schedule = CronScheduleBuilder.cronSchedule("* * * * * ?").withMisfireHandlingInstructionIgnoreMisfires();
        try {
            if (!scheduler.checkExists(job.getKey()))
                scheduler.scheduleJob(job, TriggerBuilder.newTrigger().withSchedule(schedule).build());
        } catch (ObjectAlreadyExistsException another) {
            // Another node came first.
        }
        scheduler.start();
        note("up", 0);
    }
}
