ALTER TABLE `approvals` ADD `request` text;--> statement-breakpoint
ALTER TABLE `approvals` ADD `conversationId` text;--> statement-breakpoint
ALTER TABLE `approvals` ADD `laterCalls` text;--> statement-breakpoint
ALTER TABLE `tool_runs` ADD `request` text;--> statement-breakpoint
CREATE INDEX `tool_runs_request` ON `tool_runs` (`request`);